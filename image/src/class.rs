//! What a running program knows of a class.
//!
//! ```text
//!  -4 * depth   the display: the superclass at each depth, the class itself included
//!   0           ClassRecord, where an object's first word points
//!   VTABLE      code addresses, if the class can have instances
//! ```
//!
//! Names, modifiers and the like are fields of the `java.lang.Class` mirror, where reachability
//! drops those that nothing reads.

use crate::{Address, Memory, Span};

/// Every class has at least this many display entries, so a cast to a class of at most this depth
/// needs no bound check. Entries deeper than the class are null.
pub const DISPLAY_MINIMUM: u32 = 6;

/// Where the display keeps the superclass at `depth`. `Object`, at depth 0, has no entry.
pub const fn display_offset(depth: u32) -> i32 {
    -4 * depth as i32
}

pub const fn vtable_offset(slot: u32) -> u32 {
    ClassRecord::BYTES + 4 * slot
}

crate::record_flags! {
    pub struct ClassTraits {
        const ARRAY = 1 << 0;
        /// An array whose elements are references.
        const REFERENCE_ARRAY = 1 << 1;
        const INTERFACE = 1 << 2;
        const PRIMITIVE = 1 << 3;
        /// Its subtypes are exactly the classes that have it in their display. True of all but
        /// interfaces and arrays whose innermost element is one.
        const IN_DISPLAY = 1 << 4;

        /// At most one of these is set, for a subclass of `java.lang.ref.Reference`.
        const SOFT_REFERENCE = 1 << 5;
        const WEAK_REFERENCE = 1 << 6;
        /// Keeps an object for its finalizer.
        const FINAL_REFERENCE = 1 << 7;
        const PHANTOM_REFERENCE = 1 << 8;
        const ANY_REFERENCE = 0xf << 5;

        /// It belongs to a loader that the program has made, and dies with that.
        const LOADED = 1 << 15;
    }
}

crate::record! {
    pub struct ClassRecord {
        /// Bytes of an instance; for an array, the shift that turns its length into bytes.
        pub size: u32,
        pub traits: ClassTraits,
        /// The number of superclasses. An array's superclass is the array of its element's
        /// superclass, which makes most array casts display tests.
        pub depth: u32,
        /// A perfect hash table of 16-bit interface ids: the class is a subtype of the interface
        /// with `id` if the entry at byte `id & interface_mask` equals `id`.
        pub interface_mask: u32,
        pub interfaces: Address,
        /// For an interface, its id: even, not zero, below 65,536.
        pub interface_id: u32,
        /// [`crate::dispatch::IMT_SLOTS`] entries; null if no interface call can reach the class.
        pub imt: Address,
        /// [`ReferenceRun`]s, ended by one whose count is zero.
        pub reference_map: Address,
        /// For an array, the record of its component type.
        pub component: Address,
        /// The `java.lang.Class` object.
        pub mirror: Address,
        /// The [`InitRecord`]; null if the class was initialized at build time.
        pub init: Address,
        /// A [`text`]: the name that `Class.getName` gives.
        pub name: Address,
    }
}

impl ClassRecord {
    pub fn has_interface(&self, memory: &impl Memory, id: u32) -> bool {
        u32::from(memory.read::<u16>(self.interfaces + (id & self.interface_mask))) == id
    }
}

crate::record! {
    /// Adjacent reference fields of an instance.
    pub struct ReferenceRun {
        pub offset: u32,
        pub count: u32,
    }
}

/// The states of JVMS 5.5, as [`InitRecord::state`] holds them.
pub mod init_state {
    /// Zero, so that compiled code tests it with one branch.
    pub const INITIALIZED: u32 = 0;
    pub const UNINITIALIZED: u32 = 1;
    pub const IN_PROGRESS: u32 = 2;
    pub const ERRONEOUS: u32 = 3;
}

crate::record! {
    /// The writable state of a class that is initialized on the board.
    pub struct InitRecord {
        pub state: u32,
        /// The [`crate::thread::ThreadRecord`] of the thread that is initializing the class.
        pub owner: Address,
        pub class: Address,
        /// The code of `<clinit>`, or null.
        pub initializer: Address,
        /// Addresses of the records to initialize first, in order: the superclass, then the
        /// superinterfaces that declare default methods. Those done at build time are left out.
        pub prerequisites: Span,
    }
}

/// The bytes of a text: a 16-bit length at an even address, then that much UTF-8.
pub fn text(memory: &impl Memory, address: Address) -> &[u8] {
    memory.bytes(Span::new(address + 2, memory.read::<u16>(address).into()))
}
