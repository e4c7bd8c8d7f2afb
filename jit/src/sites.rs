//! Links the interpreter's sites on behalf of compiled code, which cannot go back to do that.

use crate::{Host, Locked};
use ibrik_image::positions::Position;
use ibrik_image::{Address, Memory};
use ibrik_open_world::code::{Body, Link, Site, state};
use ibrik_open_world::linker::Stop;
use ibrik_runtime_core::MethodId;

/// Why a site has no link.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unlinked {
    /// Its instruction throws the same error whenever it runs.
    ForGood,
    ForNow,
}

/// It may run Java.
pub(crate) fn link(host: impl Host, site: Address) -> Result<Link, Unlinked> {
    let read = |it: &mut Locked| Some(it.space.read::<Link>(site + Site::BYTES));
    let linked = |it: &mut Locked| read(it).filter(|link| link.state != state::UNLINKED);
    let unaided = |it: &mut Locked| {
        linked(it).or_else(|| it.linker.link_unaided(it.space, site).then(|| read(it))?)
    };
    let aided = || {
        host.link(site);
        host.lock(linked)
    };
    host.lock(unaided).or_else(aided).ok_or_else(|| {
        let Link { method, operand, .. } = host.read(site + Site::BYTES);
        host.lock(|Locked { linker, space, .. }| {
            let outcome = linker.link_operand(*space, MethodId(method), operand);
            let is_final = linker.universe.take_wanted().is_none();
            match outcome {
                Err(Stop::Failed(_)) if is_final => Unlinked::ForGood,
                _ => Unlinked::ForNow,
            }
        })
    })
}

/// Those of a method's sites that have a link, each with its operand.
pub fn of_body(memory: &impl Memory, body: Address) -> impl Iterator<Item = (u32, Address)> {
    let links = memory.read::<Body>(body).links.table::<Address>();
    links.iter(memory).map(|site| (memory.read::<Link>(site + Site::BYTES).operand, site))
}

/// The `MethodRecord` of a body.
pub fn source_of(memory: &impl Memory, body: Address) -> Address {
    let entry = memory.read::<Body>(body).entry;
    Position::read(memory, memory.read::<Site>(entry).point.position).method
}
