//! The operations that make, test, lock and access objects and arrays.

use super::{Frame, Host};
use crate::catalog::Helper;
use crate::code::{Op, REGISTER_BYTES, state};
use core::mem::offset_of;
use core::sync::atomic::{Ordering, fence};
use ibrik_image::class::{ClassRecord, ClassTraits, display_offset};
use ibrik_image::object::{LENGTH_OFFSET, ObjectRef, STATUS_OFFSET, array_bytes, elements_offset};
use ibrik_image::thread::ThreadRecord;
use ibrik_image::{Address, Memory};
use ibrik_runtime_core::machine::Thrown;

/// Where a field is, and how it must be accessed.
#[derive(Clone, Copy)]
pub(super) struct Variable {
    pub address: Address,
    pub is_volatile: bool,
}

/// Whether an instance of `class` can be cast to `supertype`.
#[inline]
pub fn is_subtype(memory: &impl Memory, mut class: Address, mut supertype: Address) -> bool {
    while class != supertype {
        let (own, wanted): (ClassRecord, ClassRecord) =
            (memory.read(class), memory.read(supertype));
        if wanted.traits.contains(ClassTraits::IN_DISPLAY) {
            let entry = Address(class.0.wrapping_add_signed(display_offset(wanted.depth)));
            return wanted.depth == 0
                || wanted.depth <= own.depth && memory.read::<Address>(entry) == supertype;
        }
        if wanted.traits.contains(ClassTraits::INTERFACE) {
            return own.has_interface(memory, wanted.interface_id);
        }
        if !own.traits.contains(ClassTraits::REFERENCE_ARRAY) {
            return false;
        }
        (class, supertype) = (own.component, wanted.component);
    }
    true
}

impl<H: Host> Frame<H> {
    /// The slow way to a field. It opens the quick one if that will do from now on.
    #[cold]
    #[inline(never)]
    pub(super) fn variable(mut self, op: Address, is_static: bool) -> Result<Variable, Thrown> {
        let link = self.link(op)?;
        let is_volatile = link.state == state::VOLATILE;
        if self.initialize(op, link.init)? && !is_volatile {
            fence(Ordering::Release);
            self.host.write(op.field(offset_of!(Op, c)), link.target);
        }
        let address = match is_static {
            true => link.target,
            false => self.object(op, self.host.read::<Op>(op).b)? + link.target.0,
        };
        Ok(Variable { address, is_volatile })
    }

    #[inline(always)]
    pub(super) fn element(self, op: Address, shift: u32) -> Result<Address, Thrown> {
        let Op { b, c, .. } = self.host.read(op);
        let (array, index) = (self.object(op, b)?, self.get::<u32>(c));
        let length: u32 = self.host.read(array + LENGTH_OFFSET);
        if index >= length {
            return Err(self.raise(op, Helper::ThrowIndexOutOfBounds, [index, length]));
        }
        Ok(array + elements_offset(shift) + (index << shift))
    }

    /// An array of `boolean` keeps only the lowest bit.
    #[inline(always)]
    pub(super) fn store_byte(mut self, op: Address) -> Result<(), Thrown> {
        let (element, Op { a, b, .. }) = (self.element(op, 0)?, self.host.read(op));
        let mut value = self.get::<u8>(a);
        if value > 1 {
            let name = self.host.read::<ClassRecord>(self.host.read(self.get(b))).name;
            // The text is `[Z` or `[B`, after its length.
            value &= if self.host.read::<u8>(name + 3) == b'Z' { 1 } else { !0 };
        }
        self.host.write(element, value);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn store_reference(mut self, op: Address) -> Result<(), Thrown> {
        let (element, Op { a, b, .. }) = (self.element(op, 2)?, self.host.read(op));
        let (host, value) = (self.host, self.get::<Address>(a));
        let component = host.read::<ClassRecord>(host.read(self.get(b))).component;
        if !value.is_null() && !is_subtype(&host, host.read(value), component) {
            return Err(self.raise(op, Helper::ThrowArrayStore, [value.0, 0]));
        }
        self.host.write(element, value);
        host.mark_card(element);
        Ok(())
    }

    /// `None` for null, which does not even link the operation.
    #[inline(always)]
    pub(super) fn is_instance(self, op: Address, register: u32) -> Result<Option<bool>, Thrown> {
        if self.get::<Address>(register).is_null() {
            return Ok(None);
        }
        let wanted = self.link(op)?.target;
        Ok(Some(is_subtype(&self.host, self.host.read(self.get(register)), wanted)))
    }

    #[cold]
    #[inline(never)]
    pub(super) fn failed_cast(self, op: Address, register: u32) -> Thrown {
        match self.link(op) {
            Ok(link) => self.raise(op, Helper::ThrowClassCast, [self.get(register), link.target.0]),
            Err(thrown) => thrown,
        }
    }

    #[inline(always)]
    pub(super) fn new_object(self, op: Address) -> Result<u32, Thrown> {
        let link = self.link(op)?;
        self.initialize(op, link.init)?;
        let bytes = self.host.read::<ClassRecord>(link.target).size;
        let object = match self.bump(link.target, bytes.into()) {
            Some(object) => object.0,
            None => self.help(op, Helper::NewObject, [link.target.0, 0])?,
        };
        fence(Ordering::Release);
        Ok(object)
    }

    #[inline(never)]
    pub(super) fn new_array(mut self, op: Address, length: u32) -> Result<u32, Thrown> {
        let class = self.link(op)?.target;
        // A negative length is too large for any buffer.
        let bytes = array_bytes(self.host.read::<ClassRecord>(class).size, length);
        let array = match self.bump(class, bytes) {
            Some(array) => {
                self.host.write(array + LENGTH_OFFSET, length);
                array.0
            }
            None => self.help(op, Helper::NewArray, [class.0, length])?,
        };
        fence(Ordering::Release);
        Ok(array)
    }

    #[inline(never)]
    pub(super) fn new_multi_array(mut self, op: Address) -> Result<u32, Thrown> {
        let (class, Op { b: first, c: count, .. }) = (self.link(op)?.target, self.host.read(op));
        let lengths = Address(self.help(op, Helper::NewLengths, [count, 0])?);
        for index in 0..count {
            let length: u32 = self.get(first + index * REGISTER_BYTES);
            self.host.write(lengths + elements_offset(2) + 4 * index, length);
        }
        self.help(op, Helper::NewMultiArray, [class.0, lengths.0])
    }

    #[inline(always)]
    fn bump(mut self, class: Address, bytes: u64) -> Option<Address> {
        let thread = self.host.thread();
        let ThreadRecord { allocation_top: top, allocation_end: end, .. } = self.host.read(thread);
        (bytes <= (end - top).into()).then(|| {
            self.host
                .write(thread.field(offset_of!(ThreadRecord, allocation_top)), top + bytes as u32);
            self.host.write(top, class);
            top
        })
    }

    #[inline(never)]
    pub(super) fn enter_monitor(self, op: Address, register: u32) -> Result<(), Thrown> {
        let object = self.object(op, register)?;
        if !self.host.compare_exchange(object + STATUS_OFFSET, 0, self.lock_word()) {
            self.help(op, Helper::MonitorEnter, [object.0, 0])?;
        }
        Ok(())
    }

    /// It calls no Java if all is well: javac's handler would retry a stack overflow for ever.
    #[inline(never)]
    pub(super) fn exit_monitor(mut self, op: Address, register: u32) -> Result<(), Thrown> {
        let (host, object) = (self.host, self.object(op, register)?);
        self.stop_at(self.site(op));
        let has_left = host.compare_exchange(object + STATUS_OFFSET, self.lock_word(), 0)
            || ObjectRef::at(object).is_some_and(|object| host.exit_monitor(object));
        if has_left { Ok(()) } else { Err(self.raise(op, Helper::ThrowNotOwner, [0, 0])) }
    }

    fn lock_word(self) -> u32 {
        self.host.read::<ThreadRecord>(self.host.thread()).lock_word
    }
}
