//! Finds a method's stored code on the board, and looks up the names in it.
//!
//! It runs where the compiler would, so in one thread at a time.

use super::{Header, Name, Row, Stored, codec};
use crate::blueprint::{Blueprint, Premise};
use crate::policy::Obstacle;
use crate::sites::{self, Unlinked};
use crate::{Host, Locked};
use ibrik_image::class::{ClassRecord, ClassTraits};
use ibrik_image::object::LENGTH_OFFSET;
use ibrik_image::{Address, Span};
use ibrik_open_world::code::Cell;
use ibrik_open_world::linker::Linker;
use ibrik_runtime_core::{ClassId, MethodId};

type Result<T> = core::result::Result<T, Obstacle>;

/// `None` if the method's loader has no code for it.
pub(crate) fn blueprint(host: impl Host, entry: Address) -> Option<Result<Blueprint>> {
    let cell: Cell = host.read(host.firmware().interpreter.cell_of(entry));
    let (start, index) = host.lock(|Locked { linker, .. }| {
        let method = MethodId(cell.method);
        Some((linker.code_section(method)?, linker.universe.method_index(method) as u32))
    })?;
    let section = Section { host, start, header: host.read(start) };
    let class =
        (0..section.header.class_count).find(|&it| section.name(it) == Name::Known(cell.class))?;
    let methods = section.span(section.header.methods).table();
    let stored = methods.find(&host, (class, index), |it: Stored| (it.class, it.index))?;
    Some(section.read(start + stored.blueprint))
}

#[derive(Clone, Copy)]
struct Section<H> {
    host: H,
    start: Address,
    header: Header,
}

fn mismatch() -> Obstacle {
    Obstacle::Lasting("its app image was compiled for classes that link otherwise".into())
}

impl<H: Host> Section<H> {
    fn span(self, offsets: Span) -> Span {
        Span::new(self.start + offsets.start.0, offsets.bytes)
    }

    fn row(self, number: u32) -> Address {
        self.span(self.header.rows).start + number * size_of::<Row>() as u32
    }

    fn name(self, number: u32) -> Name {
        Name::of_row(self.host.read(self.row(number)))
    }

    fn read(self, at: Address) -> Result<Blueprint> {
        let mut last = Ok(Address::NULL);
        let blueprint = codec::decode(&self.host, at, |number| {
            last = last.clone().and_then(|_| self.look_up(number));
            last.as_ref().map_or(0, |address| address.0)
        });
        last?;
        match blueprint.premises.iter().all(|&premise| self.holds(premise)) {
            true => Ok(blueprint),
            false => {
                Err(Obstacle::Lasting("a static field is not as its app image expects".into()))
            }
        }
    }

    fn look_up(mut self, number: u32) -> Result<Address> {
        let address = match self.name(number) {
            Name::Known(address) => return Ok(address),
            Name::InitRecord { class } => self.host.read::<ClassRecord>(self.look_up(class)?).init,
            Name::Static { class, index } => self.member(class, |linker, class| {
                linker.place_of(linker.universe[class].fields().nth(index as usize)?)
            })?,
            Name::Entry { class, index } => self.member(class, |linker, class| {
                linker.code_of(linker.universe[class].methods().nth(index as usize)?)
            })?,
            Name::Source { method } => sites::source_of(&self.host, self.body(method)?),
            Name::Key { method } => {
                let method = MethodId(self.host.read::<Cell>(self.cell(method)?).method);
                Address(self.host.lock(|it| it.linker.key_of(method)))
            }
            Name::Literal { method, pc } => match sites::link(self.host, self.site(method, pc)?) {
                Ok(link) => link.target,
                Err(Unlinked::ForNow) => return Err(Obstacle::Passing),
                Err(Unlinked::ForGood) => return Err(mismatch()),
            },
            Name::Failure { method, operand } => {
                let site = self.site(method, operand)?;
                match sites::link(self.host, site) {
                    Err(Unlinked::ForGood) => site,
                    Err(Unlinked::ForNow) => return Err(Obstacle::Passing),
                    Ok(_) => return Err(mismatch()),
                }
            }
        };
        self.host.write(self.row(number), Name::Known(address).to_row());
        Ok(address)
    }

    fn member(
        self,
        class: u32,
        find: impl Fn(&Linker, ClassId) -> Option<Address>,
    ) -> Result<Address> {
        let record = self.look_up(class)?;
        self.host.lock(|it| find(it.linker, it.linker.loaded_at(record)?)).ok_or_else(mismatch)
    }

    fn cell(self, method: u32) -> Result<Address> {
        Ok(self.host.firmware().interpreter.cell_of(self.look_up(method)?))
    }

    /// Even a method that is only ever inlined has its names and its literals there.
    fn body(self, method: u32) -> Result<Address> {
        let cell = self.cell(method)?;
        self.host.lock(|it| it.linker.translate(it.space, cell).map_err(|_| Obstacle::Passing))
    }

    fn site(self, method: u32, operand: u32) -> Result<Address> {
        let found = sites::of_body(&self.host, self.body(method)?).find(|it| it.0 == operand);
        found.map(|(_, site)| site).ok_or_else(mismatch)
    }

    fn holds(self, premise: Premise) -> bool {
        // No object moves while the lock is held.
        self.host.lock(|_| Premise::at(self.host, premise.place, premise.bytes)) == premise
    }
}

impl Premise {
    /// What a static holds now. The caller has the lock.
    pub(crate) fn at(host: impl Host, place: Address, bytes: u32) -> Premise {
        let mut premise = Premise { place, bytes, ..Premise::default() };
        if bytes != 0 {
            let value = host.bytes(Span::new(place, bytes)).iter().rev();
            premise.bits = value.fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        } else if let Some(object) = host.read::<Address>(place).non_null() {
            premise.class = host.read(object);
            if host.read::<ClassRecord>(premise.class).traits.contains(ClassTraits::ARRAY) {
                premise.bits = host.read::<u32>(object + LENGTH_OFFSET).into();
            }
        }
        premise
    }
}
