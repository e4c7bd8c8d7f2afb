//! Tests of `arch`, the kernel and the drivers that run on the board, with no Java.
//!
//! Each board has a binary that calls [`suite!`]. It starts as the kernel does, runs every test, and
//! reports on the console link in the words of Rust's own harness. The first failure ends the run.
//! `./dev on-target` builds them, and `xtask boot` is cargo's runner.

#![no_std]

extern crate alloc;

mod devices;
mod kernel;
mod memory;
mod processor;
pub mod rig;

use ibrik_arch::Cpu;
use ibrik_image::Isa;
use ibrik_kernel::Board;
use rig::Test;

#[doc(hidden)]
pub use {ibrik_arch::Trap, ibrik_kernel::KernelHeap};

/// What every board is asked.
fn common<B: Board>() -> impl Iterator<Item = Test> {
    macro_rules! tests {
        ($($module:ident::$test:ident,)*) => {
            [$(Test { name: stringify!($test), run: $module::$test::<B> },)*].into_iter()
        };
    }
    let everywhere = tests![
        memory::all_of_the_null_page_traps,
        memory::ram_reaches_as_far_as_the_memory_map_says,
        memory::copies_agree_with_a_loop_at_every_alignment_and_overlap,
        memory::zeroing_keeps_to_its_span,
        processor::a_breakpoint_traps_at_its_own_address,
        processor::a_patched_call_goes_to_its_new_target,
        processor::a_switch_keeps_each_contexts_registers,
        processor::an_interrupt_keeps_the_registers,
        processor::a_masked_interrupt_waits,
        devices::an_alarm_ends_a_sleep_on_time,
        devices::a_delay_is_never_short,
        devices::every_byte_comes_back_through_the_uart,
        devices::each_further_core_starts_shares_memory_and_takes_interrupts,
        kernel::floating_point_is_javas,
        kernel::the_heap_aligns_runs_out_and_recovers,
    ];
    let with_mmu = tests![
        memory::code_and_constants_cannot_be_written,
        memory::data_and_constants_cannot_be_run,
    ];
    // On MIPS64 everything is in kseg0, which nothing protects.
    everywhere.chain(with_mmu.filter(|_| B::Cpu::ISA != Isa::Mips64))
}

/// Makes the binary that calls it run the common tests on a board, and then the board's own.
/// The binary's name is the board's.
#[macro_export]
macro_rules! suite {
    ($board:ty, [$($test:ident),* $(,)?]) => {
        #[unsafe(no_mangle)]
        extern "C" fn ibrik_boot() -> ! {
            const OWN: &[$crate::rig::Test] =
                &[$($crate::rig::Test { name: stringify!($test), run: $test }),*];
            $crate::rig::boot::<$board>(env!("CARGO_BIN_NAME"), OWN)
        }

        #[unsafe(no_mangle)]
        extern "C" fn ibrik_start_core() -> ! {
            $crate::rig::start_core::<$board>()
        }

        #[unsafe(no_mangle)]
        extern "C" fn ibrik_trap(trap: &mut $crate::Trap) {
            $crate::rig::trap::<$board>(trap)
        }

        $crate::suite!(@only_java_calls
            ibrik_poll ibrik_new_object ibrik_new_array ibrik_cache_miss ibrik_stack_overflow);

        #[global_allocator]
        static ALLOCATOR: $crate::KernelHeap = $crate::KernelHeap;

        #[panic_handler]
        fn panic(info: &core::panic::PanicInfo) -> ! {
            $crate::rig::fail::<$board>(info)
        }
    };

    (@only_java_calls $($symbol:ident)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $symbol() -> ! {
            unreachable!(stringify!($symbol))
        }
    )*};
}
