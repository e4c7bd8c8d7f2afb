// Between compiled code and the interpreter. adapters.rs describes these, and the transfer.

.pushsection .text.ibrik_adapters, "ax"
.balign 4

.macro kept_by_c op
    \op     x19, x20, [sp, 16]
    \op     x21, x22, [sp, 32]
    \op     x23, x24, [sp, 48]
    \op     x25, x26, [sp, 64]
    \op     x27, x28, [sp, 80]
    \op     d8, d9, [sp, 96]
    \op     d10, d11, [sp, 112]
    \op     d12, d13, [sp, 128]
    \op     d14, d15, [sp, 144]
.endm

.macro argument_registers op, base, offset
    \op     x0, x1, [\base, \offset]
    \op     x2, x3, [\base, \offset + 16]
    \op     x4, x5, [\base, \offset + 32]
    \op     x6, x7, [\base, \offset + 48]
    \op     d0, d1, [\base, \offset + 64]
    \op     d2, d3, [\base, \offset + 80]
    \op     d4, d5, [\base, \offset + 96]
    \op     d6, d7, [\base, \offset + 112]
.endm

// Below what C keeps come the stack arguments, then an `EntryFrame` and the way back up.
.globl ibrik_call, ibrik_call_return, ibrik_call_landing_pad
ibrik_call:                             // (transfer, stack arguments, code, thread, cards)
    stp     x29, x30, [sp, -176]!
    kept_by_c stp
    str     x0, [sp, 160]
    mov     x16, x0
    mov     x17, x2
    mov     x28, x3
    mov     x27, x4
    mov     x10, sp
    orr     x9, x1, 1
    add     x9, x9, 1
    sub     sp, sp, x9, lsl 3
    ldr     w9, [x28, {exit_frame}]
    stp     w9, w10, [sp]
    str     wzr, [x28, {exit_frame}]
    cbz     x1, 2f
    add     x10, x16, 128
1:  ldr     x9, [x10, x1, lsl 3]
    str     x9, [sp, x1, lsl 3]
    subs    x1, x1, 1
    b.ne    1b
2:  argument_registers ldp, x16, 0
    blr     x17
ibrik_call_return:
    ldr     w9, [sp, 4]
    ldr     x9, [x9, 160]
    str     x0, [x9]
    str     d0, [x9, 64]
    mov     w0, 0
ibrik_call_landing_pad:
    ldp     w9, w10, [sp]
    str     w9, [x28, {exit_frame}]
    mov     sp, x10
    kept_by_c ldp
    ldp     x29, x30, [sp], 176
    ret

// The registers are saved just below the caller's frame, which completes the transfer.
.globl ibrik_stub_interpret
ibrik_stub_interpret:                   // the cell is in x16
    mov     x9, sp
    stp     w9, w30, [sp, -144]!        // an `ExitFrame`
    str     wzr, [sp, 8]
    argument_registers stp, sp, 16
    mov     x9, sp
    str     w9, [x28, {exit_frame}]
    mov     w0, w16
    add     x1, sp, 16
    bl      ibrik_interpret
    fmov    d0, x0
    str     wzr, [x28, {exit_frame}]
    ldr     w30, [sp, 4]
    add     sp, sp, 144
    ret

.globl ibrik_with_stack, ibrik_on_stack
ibrik_with_stack:                       // (bytes, task, callback)
    sub     x9, sp, 16
    sub     x0, x9, x0
ibrik_on_stack:                         // (top, task, callback)
    stp     x29, x30, [sp, -16]!
    mov     x29, sp
    mov     sp, x0
    blr     x2
    mov     sp, x29
    ldp     x29, x30, [sp], 16
    ret
.popsection
