// The vector table, and from reset to Rust.

.syntax unified
.fpu fpv4-sp-d16

.macro function name
    .globl  \name
    .type   \name, %function
    .thumb_func
\name:
.endm

.pushsection .vectors, "a"
ibrik_vectors:
    .4byte  __trap_stack_top, _start, {reset}
    .rept 13 + {lines}
    .4byte  ibrik_exception
    .endr
.popsection

.pushsection .text.entry, "ax"
// A debugger or a boot loader may jump here too, so it relies on nothing that a reset sets.
function _start
    cpsid   i
    ldr     r0, =__trap_stack_top
    mov     sp, r0
    movs    r2, #0

    ldr     r0, =0xe000ed00
    ldr     r1, =ibrik_vectors
    str     r1, [r0, #0x08]             // VTOR
    mov     r1, #0x70000
    str     r1, [r0, #0x24]             // SHCSR: faults have their own handlers, so one can report another
    mov     r1, #0xf00000
    str     r1, [r0, #0x88]             // CPACR: the FPU is on
    str     r2, [r0, #0x234]            // FPCCR: and exceptions leave it alone
    msr     control, r2
    dsb
    isb
    vmsr    fpscr, r2

    ldr     r0, =__data_start
    ldr     r1, =__data_copy
    ldr     r2, =__data_bytes
    bl      __aeabi_memmove
    ldr     r0, =__bss_start
    ldr     r1, =__bss_bytes
    bl      ibrik_zero
    bl      ibrik_boot

function ibrik_switch_stack             // (top, next)
    msr     psp, r0
    movs    r0, #2                      // CONTROL.SPSEL
    msr     control, r0
    isb
    ldr     r0, =__trap_stack_top
    msr     msp, r0
    bx      r1

// lr says which stack has the frame, and returning to it ends the exception.
function ibrik_exception
    tst     lr, #4
    ite     eq
    mrseq   r0, msp
    mrsne   r0, psp
    b       {on_exception}
.ltorg
.popsection
