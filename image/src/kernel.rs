//! What the kernel offers compiled code, and what it asks of it.

use crate::Address;
use crate::header::BoardName;

/// The symbol of the kernel's [`KernelInfo`], which the builder reads from the ELF.
pub const KERNEL_INFO_SYMBOL: &str = "IBRIK_KERNEL_INFO";

/// The class whose native methods are the [`Service`]s.
pub const SERVICE_CLASS: &str = "ibrik/vm/Kernel";

/// The class that declares the [`Hook`]s.
pub const HOOK_CLASS: &str = "ibrik/vm/Hooks";

/// All that the builder needs to know of a prebuilt kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct KernelInfo {
    /// The kernel's [`ABI_HASH`].
    pub abi_hash: u32,
    /// An [`crate::Isa`].
    pub isa: u32,
    pub board: BoardName,
    /// Where the kernel expects the image: above itself, and in RAM at a page boundary.
    pub image_start: Address,
    pub ram_end: Address,
    /// Null unless kernel and image run in place from flash.
    pub flash_end: Address,
    /// If they do, the image's writable sections are copied to here.
    pub kernel_ram_end: Address,
    /// Not zero in a kernel that is built for size. It heeds no [`crate::launch::LaunchFlags`].
    pub is_lean: u32,
    /// Entry points, indexed by [`Stub`] and by [`Service`]. Those that were cut out are null.
    pub stubs: [Address; Stub::COUNT],
    pub services: [Address; Service::COUNT],
}

/// Kernel entries that only compiled code uses. `docs/abi.md` gives their registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Stub {
    /// The slow path of a poll. Saves every register.
    Poll,
    /// The slow path of an inline allocation. Saves every register.
    NewObject,
    /// Likewise; it also refuses negative and impossible lengths.
    NewArray,
    /// Where a clean inline cache points, and where a monomorphic stub goes on a miss.
    CacheMiss,
    /// Jumped to, in place of a prologue, by a method whose large frame does not fit.
    StackOverflow,
}

impl Stub {
    pub const COUNT: usize = Stub::StackOverflow as usize + 1;
}

crate::java_methods! {
    /// Kernel entries that are called like static Java methods. An `int` named `record` is the
    /// address of a class record.
    pub enum Service {
        /// `(exception)`, which is not null. Never returns.
        Throw = "unwind" "(Ljava/lang/Throwable;)V",
        /// `(initRecord)`: JVMS 5.5.
        Initialize = "initialize" "(I)V",
        /// The slow paths of locking. Exit returns false if the thread is not the owner.
        MonitorEnter = "monitorEnter" "(Ljava/lang/Object;)V",
        MonitorExit = "monitorExit" "(Ljava/lang/Object;)Z",
        HoldsLock = "holdsLock" "(Ljava/lang/Object;)Z",
        /// The slow path of hashing.
        IdentityHash = "identityHash" "(Ljava/lang/Object;)I",
        /// `(record of int[])`: the address of each frame's position, innermost first.
        CaptureStack = "captureStack" "(I)[I",
        /// `(record)` and `(record, length)`, for classes that are not constants.
        AllocateObject = "allocateObject" "(I)Ljava/lang/Object;",
        AllocateArray = "allocateArray" "(II)Ljava/lang/Object;",
        /// `(bytes)`: zeroed kernel memory that is never freed, or 0.
        AllocateMetadata = "allocateMetadata" "(I)I",
        /// `(address)`: makes a word of metadata a root.
        AddRoot = "addRoot" "(I)V",
        /// `(request, a, b, data)`: the address of the reply. Only an open world has a linker.
        Link = "link" "(IIILjava/lang/Object;)I",
        Collect = "collect" "()V",
        /// The references that collections have found, as a list, or null. Whenever there are more,
        /// the thread that called last is unparked.
        TakeReferences = "takeReferences" "()Ljava/lang/Object;",
        HeapCapacity = "heapCapacity" "()I",
        HeapUsed = "heapUsed" "()I",
        /// `(stream, bytes, offset, length)`; stream 1 is standard output, 2 standard error. It
        /// stops early for an interrupt, and returns how many bytes it wrote.
        Write = "write" "(I[BII)I",
        /// `(bytes, offset, length)`: waits for at least one byte; -1 at the end of input.
        Read = "read" "([BII)I",
        Available = "available" "()I",
        /// Nanoseconds since reset.
        NanoTime = "nanoTime" "()J",
        /// The address of the [`crate::launch::Launch`] record.
        LaunchRecord = "launchRecord" "()I",
        /// Called just before `main`, to stop the boot clock.
        EnterMain = "enterMain" "()V",
        /// `(status)`. Never returns.
        Exit = "exit" "(I)V",
        /// The trial of a firmware that the resident loader has started. Confirming may fail.
        IsOnTrial = "isOnTrial" "()Z",
        DeferConfirmation = "deferConfirmation" "()V",
        Confirm = "confirm" "()Z",

        /// The real-time clock's milliseconds since 1970, or 0.
        Calendar = "calendar" "()J",
        /// `(handle, request, argument, bytes, offset, length)`: all of `ibrik.hal`. A program that
        /// calls it gets the kernel that has drivers.
        Device = "device" "(IIJ[BII)J",

        /// `(thread, stack bytes or 0, priority)`: the id of a thread that runs [`Hook::RunThread`],
        /// or 0 if there is no room. A service that is given the id of no live thread does nothing.
        StartThread = "startThread" "(Ljava/lang/Thread;II)I",
        CurrentThreadId = "currentThreadId" "()I",
        /// `(id, UTF-8)`, for thread dumps.
        NameThread = "nameThread" "(I[B)V",
        /// `(id, priority)`.
        SetPriority = "setPriority" "(II)V",
        Yield = "yieldThread" "()V",
        /// `(id)`: the ordinal of a `Thread.State`.
        ThreadState = "threadState" "(I)I",
        /// `(id, record of int[])`.
        CaptureStackOf = "captureStackOf" "(II)[I",
        Cores = "cores" "()I",
        /// `(nanoseconds)`. For these three waits, the largest `long` means no time-out.
        Sleep = "sleep" "(J)V",
        Park = "park" "(J)V",
        /// Returns false if the thread is not the owner.
        MonitorWait = "monitorWait" "(Ljava/lang/Object;J)Z",
        /// `(object, all)`; likewise.
        MonitorNotify = "monitorNotify" "(Ljava/lang/Object;Z)Z",
        /// `(id)`.
        Unpark = "unpark" "(I)V",
        /// `(id)`: ends that thread's present wait, or else its next.
        Interrupt = "interrupt" "(I)V",
        /// Forgets an interrupt that has ended no wait yet.
        ClearInterrupt = "clearInterrupt" "()V",

        // From here on they are leaves.
        /// `(from, fromOffset, to, toOffset, bytes)`. The ranges may overlap, and no element that
        /// both hold aligned is torn. Marks no cards.
        CopyMemory = "copyMemory" "(Ljava/lang/Object;ILjava/lang/Object;II)V",
        /// `CopyMemory` that then marks the cards of the destination's range and of its header.
        CopyReferences = "copyReferences" "(Ljava/lang/Object;ILjava/lang/Object;II)V",
        FloatRemainder = "floatRemainder" "(FF)F",
        DoubleRemainder = "doubleRemainder" "(DD)D",
        Sin = "sin" "(D)D",
        Cos = "cos" "(D)D",
        Tan = "tan" "(D)D",
        Asin = "asin" "(D)D",
        Acos = "acos" "(D)D",
        Atan = "atan" "(D)D",
        Atan2 = "atan2" "(DD)D",
        Sinh = "sinh" "(D)D",
        Cosh = "cosh" "(D)D",
        Tanh = "tanh" "(D)D",
        Log = "log" "(D)D",
        Log10 = "log10" "(D)D",
        Log1p = "log1p" "(D)D",
        Expm1 = "expm1" "(D)D",
        IeeeRemainder = "ieeeRemainder" "(DD)D",
    }
}

impl Service {
    /// A leaf neither throws nor lets the collector run, so a call to it is no point.
    pub fn is_leaf(self) -> bool {
        self >= Service::CopyMemory
    }

    pub fn never_returns(self) -> bool {
        matches!(self, Service::Throw | Service::Exit)
    }
}

crate::java_methods! {
    /// Static Java methods that the kernel calls. All but the first two throw instead of returning.
    pub enum Hook {
        /// Runs the program, and exits.
        Start = "start" "()V",
        /// The whole life of a further thread. It must not throw.
        RunThread = "runThread" "()V",
        NullPointer = "throwNullPointer" "()V",
        /// Runs in the stack's reserve.
        StackOverflow = "throwStackOverflow" "()V",
        /// If it cannot allocate either, the kernel throws the header's spare error.
        OutOfMemory = "throwOutOfMemory" "()V",
        /// `(length)`.
        NegativeArraySize = "throwNegativeArraySize" "(I)V",
        /// `(receiver, interface record)`.
        IncompatibleReceiver = "throwIncompatibleReceiver" "(Ljava/lang/Object;I)V",
        /// `(cause)`: throws what the code that needed the class should see.
        InitializerFailed = "throwInitializerFailed" "(Ljava/lang/Throwable;)V",
        /// `(record)` of a class whose initialization failed earlier.
        ErroneousClass = "throwErroneousClass" "(I)V",
    }
}

/// Changes whenever this crate does, so that no image meets a kernel with other layouts.
pub const ABI_HASH: u32 = {
    let sources: [&[u8]; 9] = [
        include_bytes!("class.rs"),
        include_bytes!("dispatch.rs"),
        include_bytes!("frames.rs"),
        include_bytes!("header.rs"),
        include_bytes!("kernel.rs"),
        include_bytes!("launch.rs"),
        include_bytes!("object.rs"),
        include_bytes!("positions.rs"),
        include_bytes!("thread.rs"),
    ];
    let (mut hash, mut file) = (0x811c_9dc5_u32, 0); // FNV-1a, which a constant can compute
    while file < sources.len() {
        let mut at = 0;
        while at < sources[file].len() {
            hash = (hash ^ sources[file][at] as u32).wrapping_mul(0x0100_0193);
            at += 1;
        }
        file += 1;
    }
    hash
};
