//! Joins the kernel to one board.

/// Makes the binary that calls it the firmware of a [`Board`](crate::Board). The binary's name is
/// the board's, unless that is given too. After it may come the functions of a board crate's
/// native methods.
///
/// It defines the functions that `arch`'s assembly calls, and the
/// [`KernelInfo`](ibrik_image::kernel::KernelInfo) that the builder reads. That is written in
/// assembly, because only the linker can cut an address to 32 bits.
#[macro_export]
macro_rules! firmware {
    ($board:ty) => {
        $crate::firmware!($board, env!("CARGO_BIN_NAME"));
    };

    ($board:ty, $board_name:expr) => {
        $crate::firmware!($board, $board_name, &[]);
    };

    ($board:ty, $board_name:expr, $natives:expr) => {
        #[unsafe(no_mangle)]
        fn ibrik_native(index: u32) -> Option<$crate::services::natives::Native> {
            let all: &[$crate::services::natives::Native] = $natives;
            all.get(index as usize).copied()
        }

        $crate::firmware!(@entries $board:
            ibrik_boot = boot::boot() -> !;
            ibrik_start_core = cores::start_core() -> !;
            ibrik_trap = traps::trap(trap: &mut $crate::arch::Trap);
            ibrik_poll = stubs::poll();
            ibrik_new_object = stubs::new_object(class: u32) -> u64;
            ibrik_new_array = stubs::new_array(class: u32, length: i32) -> u64;
            ibrik_cache_miss = stubs::cache_miss(receiver: u32) -> u64;
            ibrik_stack_overflow = stubs::stack_overflow() -> !;
        );

        $crate::firmware!(@info $board, $board_name;
            stubs {
                Poll = "ibrik_stub_poll",
                NewObject = "ibrik_stub_new_object",
                NewArray = "ibrik_stub_new_array",
                CacheMiss = "ibrik_stub_cache_miss",
                StackOverflow = "ibrik_stub_stack_overflow",
            }
            services {
                Throw = unwind,
                Initialize = initialize,
                MonitorEnter = monitor_enter,
                MonitorExit = monitor_exit,
                HoldsLock = holds_lock,
                IdentityHash = identity_hash,
                CaptureStack = capture_stack,
                AllocateObject = allocate_object,
                AllocateArray = allocate_array,
                AllocateMetadata = allocate_metadata,
                AddRoot = add_root,
                Link = link,
                Collect = collect,
                TakeReferences = take_references,
                HeapCapacity = heap_capacity,
                HeapUsed = heap_used,
                Write = write,
                Read = read,
                Available = available,
                NanoTime = nano_time,
                LaunchRecord = launch_record,
                EnterMain = enter_main,
                Exit = exit,
                IsOnTrial = is_on_trial,
                DeferConfirmation = defer_confirmation,
                Confirm = confirm,
                Calendar = calendar,
                Device = device,
                StartThread = start_thread,
                CurrentThreadId = current_thread_id,
                NameThread = name_thread,
                SetPriority = set_priority,
                Yield = yield_thread,
                ThreadState = thread_state,
                CaptureStackOf = capture_stack_of,
                Cores = cores,
                Sleep = sleep,
                Park = park,
                MonitorWait = monitor_wait,
                MonitorNotify = monitor_notify,
                Unpark = unpark,
                Interrupt = interrupt,
                ClearInterrupt = clear_interrupt,
            }
            assembly_leaves {
                CopyMemory = "ibrik_copy_memory",
                CopyReferences = "ibrik_copy_references",
            }
            math {
                FloatRemainder = float_remainder,
                DoubleRemainder = double_remainder,
                Sin = sin,
                Cos = cos,
                Tan = tan,
                Asin = asin,
                Acos = acos,
                Atan = atan,
                Atan2 = atan2,
                Sinh = sinh,
                Cosh = cosh,
                Tanh = tanh,
                Log = log,
                Log10 = log10,
                Log1p = log1p,
                Expm1 = expm1,
                IeeeRemainder = ieee_remainder,
            }
        );

        #[global_allocator]
        static ALLOCATOR: $crate::KernelHeap = $crate::KernelHeap;

        #[panic_handler]
        fn panic(info: &core::panic::PanicInfo) -> ! {
            $crate::fault::panic::<$board>(info)
        }
    };

    (@entries $board:ty: $(
        $symbol:ident = $module:ident::$function:ident($($name:ident: $type:ty),*) $(-> $result:ty)?;
    )*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $symbol($($name: $type),*) $(-> $result)? {
            $crate::$module::$function::<$board>($($name),*)
        }
    )*};

    (@info $board:ty, $board_name:expr;
        stubs { $($stub:ident = $stub_symbol:literal,)* }
        services { $($service:ident = $handler:ident,)* }
        assembly_leaves { $($leaf:ident = $leaf_symbol:literal,)* }
        math { $($math:ident = $function:ident,)* }
    ) => {
        core::arch::global_asm!(
            $crate::arch::define_exit_to!(),
            ".pushsection .text.ibrik_services, \"ax\"",
            ".balign 4",
            ".macro service name, handler",
            ".type \\name, STT_FUNC",
            "\\name: exit_to \\handler",
            ".size \\name, . - \\name",
            ".endm",
            $(concat!("service ibrik_service_", stringify!($handler), ", {", stringify!($service), "}"),)*
            ".popsection",

            ".pushsection .rodata.ibrik_kernel_info, \"a\"",
            ".balign 4",
            ".globl IBRIK_KERNEL_INFO",
            ".type IBRIK_KERNEL_INFO, STT_OBJECT",
            "IBRIK_KERNEL_INFO: .4byte {abi_hash}, {isa}",
            concat!("2: .ascii \"", $board_name, "\"; .zero {name_bytes} - (. - 2b)"),
            ".4byte __image_start, __ram_end, __flash_end, __kernel_ram_end, {is_lean}",
            $(concat!(".4byte ", $stub_symbol),)*
            $(concat!(".4byte ibrik_service_", stringify!($handler)),)*
            $(concat!(".4byte ", $leaf_symbol),)*
            $(concat!(".4byte {", stringify!($math), "}"),)*
            ".size IBRIK_KERNEL_INFO, . - IBRIK_KERNEL_INFO",
            ".popsection",

            // For a linker script that leaves the size to the kernel. Handlers and faults need it.
            ".globl IBRIK_TRAP_STACK_BYTES",
            ".set IBRIK_TRAP_STACK_BYTES, 2048 - 896 * {is_lean}",

            is_lean = const <$board as $crate::Board>::IS_LEAN as u32,
            abi_hash = const $crate::image::kernel::ABI_HASH,
            isa = const <<$board as $crate::Board>::Cpu as $crate::arch::Cpu>::ISA as u32,
            name_bytes = const size_of::<$crate::image::header::BoardName>(),
            $($service = sym $crate::services::$handler::<$board>,)*
            $($math = sym $crate::math::$function,)*
        );

        const _: () = {
            use $crate::image::kernel::{Service, Stub};
            let stubs: [usize; Stub::COUNT] = [$(Stub::$stub as usize),*];
            let services: [usize; Service::COUNT] = [
                $(Service::$service as usize,)* $(Service::$leaf as usize,)* $(Service::$math as usize,)*
            ];
            let mut index = 0;
            while index < Service::COUNT {
                assert!(services[index] == index, "the services are not listed in their order");
                assert!(index >= Stub::COUNT || stubs[index] == index, "nor are the stubs");
                index += 1;
            }
        };
    };
}

/// Follows [`firmware!`] in the binary of an open-world kernel.
#[cfg(feature = "open-world")]
#[macro_export]
macro_rules! open_world {
    ($board:ty) => {
        $crate::firmware!(@entries $board:
            ibrik_interpret = open::interpret(cell: u32, transfer: u32) -> u64;
        );
    };
}
