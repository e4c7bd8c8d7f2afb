// Between Java and Rust. docs/abi.md gives the registers, and cpu.rs the functions called here.
// Rust keeps r9, the thread record, as it keeps r4 to r11.

.pushsection .text.ibrik_stubs, "ax"

// The entry stub: (first argument, second argument, code, thread) -> exception or null.
// Java keeps none of the registers that C expects to be kept. The frame starts with an `EntryFrame`.
function ibrik_entry
    push    {{r4-r11, lr}}
    mov     r9, r3
    ldr     r4, [r3, #{exit_frame}]
    push    {{r4}}
    movs    r4, #0
    str     r4, [r3, #{exit_frame}]
    blx     r2
function ibrik_entry_return
    movs    r0, #0
function ibrik_entry_landing_pad
    pop     {{r4}}
    str     r4, [r9, #{exit_frame}]
    pop     {{r4-r11, pc}}

// A context is the stack pointer below the registers that C keeps: threads switch only in calls.
function ibrik_switch_context           // (save, next)
    push    {{r4-r11, lr}}
    str     sp, [r0]
    mov     sp, r1
    pop     {{r4-r11, pc}}

// The exit stub: calls the C function in r12, with r4 to r7 as its stack arguments.
function ibrik_stub_stack_overflow
    ldr     r12, =ibrik_stack_overflow
function ibrik_exit
    mov     r8, sp
    mov     r10, lr
    mov     r11, #0
    push    {{r8, r10, r11, lr}}        // an `ExitFrame`
    str     sp, [r9, #{exit_frame}]
    push    {{r4-r7}}
    blx     r12
    str     r11, [r9, #{exit_frame}]
    add     sp, #28
    pop     {{pc}}

// The exit stub that saves every register. Its callers push the general ones, and choose the handler.
.equ SAVED_BYTES, 14 * 4

function ibrik_call_saving                    // r4 is the handler, whose result replaces the saved r12
    mov     r7, sp
    add     r5, sp, #SAVED_BYTES
    ldr     r6, [sp, #SAVED_BYTES - 4]
    vpush   {{d0-d15}}
    push    {{r5, r6, r7, lr}}          // an `ExitFrame`
    str     sp, [r9, #{exit_frame}]
    blx     r4
    str     r0, [r7, #12 * 4]
    movs    r0, #0
    str     r0, [r9, #{exit_frame}]
    pop     {{r5, r6, r7, lr}}
    vpop    {{d0-d15}}
    bx      lr

.macro saving_exit handler
    push    {{r0-r12, lr}}
    ldr     r4, =\handler
    b       1f
.endm

// After `push {{r0-r2, lr}}`: returns r2 bytes of the allocation buffer, if it has them.
.macro take_from_buffer
    ldrd    r0, r1, [r9, #{allocation_top}]
    add     r2, r0
    cmp     r2, r1
    ittt    ls
    strls   r2, [r9, #{allocation_top}]
    movls   r12, r0
    popls   {{r0-r2, pc}}
    pop     {{r0-r2, lr}}
.endm

// These three first try what code that is compiled for speed does in line.
function ibrik_stub_poll
    ldr     r12, [r9, #{stack_limit}]
    cmp     sp, r12
    it      hi
    bxhi    lr
    saving_exit ibrik_poll

function ibrik_stub_new_object
    push    {{r0-r2, lr}}
    ldr     r2, [r12, #{class_size}]
    take_from_buffer
    saving_exit ibrik_new_object

function ibrik_stub_new_array
    cmp     r11, #255                   // so that no size wraps
    bhi     2f
    push    {{r0-r2, lr}}
    ldr     r2, [r12, #{class_size}]
    lsl     r2, r11, r2
    adds    r2, #{array_header} + 7     // which rounds to 16 for elements of 8 bytes
    bic     r2, r2, #7
    take_from_buffer
2:  saving_exit ibrik_new_array
1:  mov     r0, r12
    mov     r1, r11
    bl      ibrik_call_saving
    pop     {{r0-r12, pc}}
.ltorg
.popsection

// It has a size, so that a program without inline caches can leave it out.
.pushsection .text.ibrik_stub_cache_miss, "ax"
function ibrik_stub_cache_miss
    push    {{r0-r12, lr}}
    ldr     r4, =ibrik_cache_miss
    bl      ibrik_call_saving
    pop     {{r0-r12, lr}}
    bx      r12
.ltorg
.size ibrik_stub_cache_miss, . - ibrik_stub_cache_miss
.popsection
