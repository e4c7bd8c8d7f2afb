//! The image format, and the ABI between compiled Java and the kernel.
//!
//! Everything here is a flat record of little-endian 32-bit fields, reached by [`Address`] through
//! a [`Memory`]: the board's own on the board, an [`Arena`] on the host. So the builder, the kernel
//! and their tests share one definition. `docs/abi.md` gives the conventions that go with it.

#![no_std]

extern crate alloc;

mod arena;
pub mod class;
pub mod directory;
pub mod dispatch;
pub mod frames;
pub mod header;
pub mod kernel;
pub mod launch;
mod memory;
pub mod object;
pub mod positions;
pub mod thread;
pub mod varint;

pub use arena::Arena;
pub use memory::{Address, Memory, Span, Table};

/// The unit of protection. Nothing writable shares a page with code.
pub const PAGE_BYTES: u32 = 4096;

/// An instruction set that ibrik compiles for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum Isa {
    Aarch64 = 1,
    Mips64 = 2,
    /// ARMv7E-M with an FPU for `float` alone, as on a Cortex-M4F.
    Thumb2Single = 3,
    /// ARMv7E-M with an FPv5 FPU for both widths, as on a Cortex-M7.
    Thumb2Double = 4,
}

impl Isa {
    pub const ALL: [Isa; 4] = [Isa::Aarch64, Isa::Mips64, Isa::Thumb2Single, Isa::Thumb2Double];

    pub fn from_code(code: u32) -> Option<Isa> {
        Isa::ALL.into_iter().find(|&isa| isa as u32 == code)
    }

    /// The pointer that the processor makes of `address`.
    pub const fn widen(self, address: Address) -> u64 {
        match self {
            Isa::Aarch64 | Isa::Thumb2Single | Isa::Thumb2Double => address.0 as u64,
            Isa::Mips64 => address.0 as i32 as u64,
        }
    }

    /// How many bytes the processor zeroes in a few hundred instructions.
    pub const fn zeroing_strip_bytes(self) -> u32 {
        match self {
            Isa::Aarch64 => 8 << 10,
            Isa::Mips64 => 4 << 10,
            Isa::Thumb2Single | Isa::Thumb2Double => 2 << 10,
        }
    }

    /// Whether ordinary loads and stores may be unaligned.
    pub const fn allows_unaligned_access(self) -> bool {
        !matches!(self, Isa::Mips64)
    }

    pub const fn is_thumb(self) -> bool {
        matches!(self, Isa::Thumb2Single | Isa::Thumb2Double)
    }

    /// The width of a general register, and of a stack argument.
    pub const fn word_bytes(self) -> u32 {
        if self.is_thumb() { 4 } else { 8 }
    }

    /// The size of a frame that holds nothing but its return address, and the stack's alignment.
    pub const fn minimal_frame_bytes(self) -> u32 {
        2 * self.word_bytes()
    }

    /// What a jump or a return to `instruction` goes through: Thumb sets bit 0.
    pub const fn code_pointer(self, instruction: Address) -> Address {
        Address(instruction.0 | self.is_thumb() as u32)
    }

    /// The inverse of [`Isa::code_pointer`].
    pub const fn instruction_at(self, pointer: Address) -> Address {
        Address(pointer.0 & !(self.is_thumb() as u32))
    }

    /// Whether stores of references mark cards. If not, every collection is a full one.
    pub const fn marks_cards(self) -> bool {
        !self.is_thumb()
    }
}

/// Declares a record: a plain structure without padding that any bit pattern inhabits.
#[macro_export]
macro_rules! record {
    ($(#[$meta:meta])* pub struct $name:ident { $($body:tt)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        pub struct $name { $($body)* }

        impl $name {
            pub const BYTES: u32 = size_of::<Self>() as u32;
        }
    };
}

/// Declares an enumeration that indexes a table, with the Java method that each variant names.
#[macro_export]
macro_rules! java_methods {
    ($(#[$meta:meta])* pub enum $name:ident {
        $($(#[$doc:meta])* $variant:ident = $method:literal $descriptor:literal,)*
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name { $($(#[$doc])* $variant,)* }

        impl $name {
            pub const COUNT: usize = [$($method),*].len();
            pub const ALL: [Self; Self::COUNT] = [$(Self::$variant),*];

            pub const fn java_name(self) -> &'static str {
                match self { $(Self::$variant => $method,)* }
            }

            pub const fn descriptor(self) -> &'static str {
                match self { $(Self::$variant => $descriptor,)* }
            }
        }
    };
}

/// Declares flags that are stored in a record.
macro_rules! record_flags {
    ($(#[$meta:meta])* pub struct $name:ident { $($body:tt)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(transparent)]
        pub struct $name(u32);

        bitflags::bitflags! { impl $name: u32 { $($body)* } }
    };
}

pub(crate) use record_flags;
