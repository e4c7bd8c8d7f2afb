//! What compiled code takes for granted of classes that are yet to be loaded, and its guards.
//!
//! The image has a table of these, and so has each method that is compiled on the board. A new
//! class is checked against all of them before it can have an instance. `compiler/src/opt/guard.rs`
//! says why patching is then all that running frames need.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use ibrik_compiler::backend::output::Guard;
use ibrik_compiler::view;
use ibrik_image::dispatch::Selector;
use ibrik_image::{Address, Arena, Memory, Span, record};
use ibrik_open_world::interpret::is_subtype;

record! {
    /// A call that goes through this slot runs `target`, on every subtype of `class`.
    pub struct Assumption {
        pub class: Address,
        /// These three are as in a [`Selector`].
        pub interface: Address,
        pub slot: u32,
        pub key: u32,
        /// Code of the image, or a loaded method's entry.
        pub target: Address,
        /// [`Patch`]es.
        pub guards: Span,
    }
}

record! {
    pub struct Patch {
        pub at: Address,
        pub word: u32,
    }
}

impl Assumption {
    /// `class` can have instances. `entry_of` turns what its tables hold into a `target`.
    pub fn is_broken_by(
        self,
        memory: &impl Memory,
        class: Address,
        entry_of: impl Fn(Address) -> Address,
    ) -> bool {
        let Assumption { interface, slot, key, .. } = self;
        let selector = Selector { interface, slot, key, ..Selector::default() };
        is_subtype(memory, class, self.class)
            && selector.target(memory, class).is_some_and(|code| entry_of(code) != self.target)
    }

    /// None, once they have been patched.
    pub fn unpatched_guards(self, memory: &impl Memory) -> impl Iterator<Item = Patch> {
        self.guards.table::<Patch>().iter(memory).filter(|it| memory.read::<u32>(it.at) != it.word)
    }
}

/// The guards of some code, by what they stand for.
#[derive(Default)]
pub struct Dependencies(BTreeMap<view::Assumption, Vec<Patch>>);

impl Dependencies {
    /// `guards` are those of the code at `start`.
    pub fn add(&mut self, start: Address, guards: &[Guard]) {
        for &Guard { offset, word, assumption } in guards {
            self.0.entry(assumption).or_default().push(Patch { at: start + offset, word });
        }
    }

    /// `place` finds the addresses of an assumption's parts.
    pub fn place(self, place: impl Fn(view::Assumption) -> Assumption) -> Vec<Guarded> {
        self.0.into_iter().map(|(it, patches)| Guarded { assumption: place(it), patches }).collect()
    }
}

/// An assumption whose guards have not been written yet.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Guarded {
    pub assumption: Assumption,
    pub patches: Vec<Patch>,
}

/// Gives the table. Each patch lies `start` further than it says.
pub fn write(arena: &mut Arena, all: &[Guarded], start: Address) -> Span {
    let with_guards = |Guarded { assumption, patches }: &Guarded| {
        let patches = Vec::from_iter(patches.iter().map(|&it| Patch { at: start + it.at.0, ..it }));
        Assumption { guards: arena.push_slice(&patches), ..*assumption }
    };
    let table: Vec<Assumption> = all.iter().map(with_guards).collect();
    arena.push_slice(&table)
}

#[cfg(test)]
mod tests {
    use super::*;
    use ibrik_compiler::view::SelectorId;
    use ibrik_image::class::{ClassRecord, ClassTraits, DISPLAY_MINIMUM};
    use ibrik_runtime_core::{ClassId, MethodId};

    /// A class with these superclasses below `Object`, and one slot in its vtable.
    fn class(arena: &mut Arena, above: &[Address], code: u32) -> Address {
        arena.allocate(4 * DISPLAY_MINIMUM, 4);
        let (depth, traits) = (above.len() as u32 + 1, ClassTraits::IN_DISPLAY);
        let record = arena.push(ClassRecord { depth, traits, ..ClassRecord::default() });
        arena.push(code);
        (1..)
            .zip(above.iter().chain([&record]))
            .for_each(|(at, &it)| arena.write(record - 4 * at, it));
        record
    }

    #[test]
    fn only_a_subtype_that_selects_another_method_breaks_an_assumption() {
        let mut arena = Arena::new(Address(8));
        let base = class(&mut arena, &[], 100);
        let [heir, compiled, rebel] = [100, 150, 200].map(|code| class(&mut arena, &[base], code));
        let stranger = class(&mut arena, &[], 200);
        let code = arena.push([0_u32; 3]);

        let assumption =
            view::Assumption { selector: SelectorId(0), class: ClassId(0), method: MethodId(0) };
        let mut dependencies = Dependencies::default();
        dependencies
            .add(Address::NULL, &[0, 8].map(|offset| Guard { offset, word: 7, assumption }));
        let placed = Assumption { class: base, target: Address(100), ..Assumption::default() };
        let table = write(&mut arena, &dependencies.place(|_| placed), code).table::<Assumption>();
        let (count, only) = (table.len(), table.get(&arena, 0));

        let entry_of = |code: Address| if code.0 == 150 { Address(100) } else { code };
        let breaks =
            [heir, compiled, rebel, stranger].map(|it| only.is_broken_by(&arena, it, entry_of));
        assert_eq!((count, breaks), (1, [false, false, true, false]));
        arena.write(code, 7_u32);
        assert!(only.unpatched_guards(&arena).eq([Patch { at: code + 8, word: 7 }]));
    }
}
