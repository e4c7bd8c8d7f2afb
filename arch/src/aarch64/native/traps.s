// From a trap to Rust and back.

.pushsection .text.ibrik_traps, "ax"
.globl ibrik_switch_stack               // (top, next)
ibrik_switch_stack:
    load_address x9, __trap_stack_top
    mov     sp, x9
    msr     spsel, 0
    mov     sp, x0
    br      x1

// The frame is a `Trap`, padded to 48 bytes, and then the registers.
.equ TRAP_BYTES, 48

// x16 holds the syndrome.
trap:
    all_registers stp, TRAP_BYTES
    mrs     x0, elr_el1
    mrs     x1, sp_el0
    mrs     x2, far_el1
    stp     x0, x1, [sp]
    stp     x30, x16, [sp, 16]
    str     x2, [sp, 32]
    mov     x0, sp
    bl      ibrik_trap
    ldp     x0, x1, [sp]
    msr     elr_el1, x0
    msr     sp_el0, x1
    ldr     x30, [sp, 16]
    integer_pair ldp, TRAP_BYTES, 16, 17
    all_registers ldp, TRAP_BYTES
    add     sp, sp, TRAP_BYTES + SAVED_BYTES
    eret

.macro vector get_syndrome:vararg
    .balign 128
    sub     sp, sp, TRAP_BYTES + SAVED_BYTES
    integer_pair stp, TRAP_BYTES, 16, 17
    \get_syndrome
    b       trap
.endm

// One group for traps from a thread and one for those from the trap stack. Nothing runs at EL0.
.balign 2048
ibrik_vectors:
.rept 2
    vector  mrs x16, esr_el1            // synchronous
    vector  mov x16, {interrupt}        // IRQ
    vector  mov x16, {interrupt}        // FIQ
    vector  mrs x16, esr_el1            // system error
.endr
.popsection
