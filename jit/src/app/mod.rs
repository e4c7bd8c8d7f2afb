//! The code section of an app image: methods that the host has compiled against one firmware.
//!
//! The host runs the board's own linker on the app's classes, and then the board's own compiler. Both
//! give the same layouts and slots on either side, but other addresses. So a stored [`Blueprint`] has
//! the number of a [`Name`] wherever it had an address. On a method's first call the board looks those
//! names up, and installs the code as if it had just compiled it.
//!
//! ```text
//! Header | a Row for each name | Stored methods | their blueprints | the class list
//! ```
//!
//! `ibrik.vm.Precompiled` reads the class list, and fills in the first rows with those classes.
//!
//! [`Blueprint`]: crate::Blueprint

mod codec;
pub(crate) mod map;

pub use codec::{Namer, encode};

use ibrik_image::{Address, Span, record};

/// Changes with any source that the code depends on. The format has no other version, since an app
/// image fits only one firmware, and has code only if that has this revision.
pub const REVISION: u32 = match u32::from_str_radix(env!("IBRIK_REVISION"), 10) {
    Ok(sum) => sum,
    Err(_) => panic!("the build script writes a number"),
};

record! {
    /// Its spans are offsets into the section.
    pub struct Header {
        pub class_count: u32,
        pub class_list: u32,
        pub rows: Span,
        /// Sorted.
        pub methods: Span,
    }
}

record! {
    #[derive(PartialOrd, Ord)]
    pub struct Stored {
        /// The number of its class's name, and its place in the class file.
        pub class: u32,
        pub index: u32,
        /// The offset of its blueprint.
        pub blueprint: u32,
    }
}

/// The first byte of each entry in the class list. A named class goes on with a 16-bit length and
/// what `Class.getName` gives, in UTF-8.
pub mod class_flags {
    pub const VERIFIED: u8 = 1 << 0;
    /// Its initializer runs before any of the code does. No program can tell.
    pub const INITIALIZED: u8 = 1 << 1;
    /// It stands for an instruction. The number of that one's class follows, and then the index of
    /// its method and its offset, in 16 bits each.
    pub const GENERATED: u8 = 1 << 2;
}

/// A word that may differ from board to board. Classes and methods are the numbers of their names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Name {
    /// It lies in the firmware, or has been looked up.
    Known(Address),
    InitRecord {
        class: u32,
    },
    Static {
        class: u32,
        index: u32,
    },
    Entry {
        class: u32,
        index: u32,
    },
    /// Its `MethodRecord`.
    Source {
        method: u32,
    },
    /// The key by which conflict tables know an interface's method.
    Key {
        method: u32,
    },
    /// The word that holds what an `ldc` loads.
    Literal {
        method: u32,
        pc: u32,
    },
    /// The site of an instruction that cannot be linked.
    Failure {
        method: u32,
        operand: u32,
    },
}

/// A [`Name`] as the section has it. The board overwrites it with the answer.
pub type Row = [u32; 3];

impl Name {
    pub fn to_row(self) -> Row {
        match self {
            Name::Known(address) => [0, address.0, 0],
            Name::InitRecord { class } => [1, class, 0],
            Name::Static { class, index } => [2, class, index],
            Name::Entry { class, index } => [3, class, index],
            Name::Source { method } => [4, method, 0],
            Name::Key { method } => [5, method, 0],
            Name::Literal { method, pc } => [6, method, pc],
            Name::Failure { method, operand } => [7, method, operand],
        }
    }

    fn of_row([kind, owner, detail]: Row) -> Name {
        match kind {
            0 => Name::Known(Address(owner)),
            1 => Name::InitRecord { class: owner },
            2 => Name::Static { class: owner, index: detail },
            3 => Name::Entry { class: owner, index: detail },
            4 => Name::Source { method: owner },
            5 => Name::Key { method: owner },
            6 => Name::Literal { method: owner, pc: detail },
            _ => Name::Failure { method: owner, operand: detail },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_name_has_its_own_row() {
        for kind in 0..8 {
            let name = Name::of_row([kind, 5, 9]);
            assert_eq!((name.to_row()[0], Name::of_row(name.to_row())), (kind, name));
        }
    }
}
