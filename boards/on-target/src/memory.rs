//! The memory map, and the assembly that moves bytes.

use crate::rig::{self, Fault, RUN, Room, symbol};
use core::sync::atomic::{AtomicU32, Ordering::SeqCst};
use ibrik_arch::{Cause, Cpu};
use ibrik_image::object::NULL_GUARD_BYTES;
use ibrik_image::{Address, Span};
use ibrik_kernel::Board;

/// Reads the word at `address`, and with `WRITES` stores it back. Returns whether that was refused.
fn is_refused<B: Board, const WRITES: bool>(address: Address) -> bool {
    static ADDRESS: AtomicU32 = AtomicU32::new(0);
    extern "C" fn access<B: Board, const WRITES: bool>() -> ! {
        let word = rig::pointer::<B, u32>(Address(ADDRESS.load(SeqCst)));
        // SAFETY: it changes nothing, and a volatile access may be to any address, and may trap.
        unsafe {
            let value = word.read_volatile();
            if WRITES {
                word.write_volatile(value);
            }
        }
        rig::leave::<B>()
    }
    ADDRESS.store(address.0, SeqCst);
    // SAFETY: `access` does no harm, and leaves.
    let fault = unsafe { rig::run_aside::<B>(access::<B, WRITES> as *const ()) };
    fault.inspect(|it| assert_eq!((it.cause, it.address), (Cause::DataAccess, address))).is_some()
}

pub fn all_of_the_null_page_traps<B: Board>() {
    for offset in [0, 8, 0xe0, NULL_GUARD_BYTES - 4] {
        assert!(is_refused::<B, false>(Address(offset)), "{offset:#x}");
    }
}

pub fn ram_reaches_as_far_as_the_memory_map_says<B: Board>() {
    let end = RUN.wait().ram_end;
    assert!(end >= symbol!(__ram_end) && !is_refused::<B, true>(end - 4), "{end:?}");
}

pub fn code_and_constants_cannot_be_written<B: Board>() {
    let (text, code) = (symbol!(__text_start), Room::Code.span());
    let (constants, data) = (symbol!(__rodata_start), symbol!(__data_start));
    for address in [text, constants - 4, constants, data - 4, code.start, code.end() - 4] {
        assert!(!is_refused::<B, false>(address) && is_refused::<B, true>(address), "{address:?}");
    }
    for address in [code.start - 4, code.end()] {
        assert!(!is_refused::<B, true>(address), "{address:?}");
    }
}

pub fn data_and_constants_cannot_be_run<B: Board>() {
    let far = RUN.wait().ram_end - 4;
    for address in [symbol!(__rodata_start), symbol!(__data_start), Room::Data.span().start, far] {
        // SAFETY: it faults at once, or else the test has failed.
        let fault = unsafe { rig::run_aside::<B>(rig::pointer::<B, ()>(address)) };
        let cause = Cause::Other("jump to an address that holds no code");
        assert_eq!(fault, Some(Fault { cause, pc: address, address }));
    }
}

pub fn copies_agree_with_a_loop_at_every_alignment_and_overlap<B: Board>() {
    const SPACE: usize = 256;
    let start = Room::Data.span().start;
    for bytes in (0..70).chain([127, 128, 129, 170]) {
        for (from, to) in (0..9).flat_map(|a| [0, 1, 4, 8, 67].map(|b| (a, b))) {
            for (from, to) in [(from, to), (to, from)] {
                // SAFETY: each borrow of the page ends before the next use of it.
                let page = unsafe {
                    rig::page::<B>()[..SPACE].iter_mut().zip(0..=255).for_each(|(it, n)| *it = n);
                    B::Cpu::copy(Span::new(start + from, bytes), start + to);
                    &rig::page::<B>()[..SPACE]
                };
                let source = |at| if (to..to + bytes).contains(&at) { at - to + from } else { at };
                let is_right = (0..).zip(page).all(|(at, &byte)| u32::from(byte) == source(at));
                assert!(is_right, "{bytes} bytes from {from} to {to}");
            }
        }
    }
}

pub fn zeroing_keeps_to_its_span<B: Board>() {
    for (offset, bytes) in
        [0, 8, 56, 64].into_iter().flat_map(|it| [0, 8, 256, 512, 1336].map(|n| (it, n)))
    {
        // SAFETY: as above.
        let page = unsafe {
            rig::page::<B>().fill(1);
            B::Cpu::zero(Span::new(Room::Data.span().start + offset, bytes));
            rig::page::<B>()
        };
        let is_inside = |at| (offset..offset + bytes).contains(&at);
        assert!(
            (0..).zip(page).all(|(at, byte)| (*byte == 0) == is_inside(at)),
            "{offset} {bytes}"
        );
    }
}
