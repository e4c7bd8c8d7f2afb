// Copying and filling, for Java and for Rust, whose own routines are ten times as large.
//
// Single loads and stores may be unaligned; only the multiple ones may not. No element can be seen
// torn, since no other thread runs meanwhile.

.pushsection .text.ibrik_copy, "ax"

// (from, fromOffset, to, toOffset, bytes). There are no cards to mark.
function ibrik_copy_memory
function ibrik_copy_references
    add     r1, r0
    adds    r0, r2, r3
    mov     r2, r4

// (to, from, bytes)
.irp name, memmove, memmove4, memmove8, memcpy, memcpy4, memcpy8
function __aeabi_\name
.endr
    subs    r3, r0, r1
    cmp     r3, r2
    blo     .Lbackwards
    orr     r3, r0, r1
    lsls    r3, r3, #30
    bne     2f
    cmp     r2, #32
    blo     2f
    push    {{r4-r9}}
    subs    r2, #32
1:  ldmia   r1!, {{r3-r9, r12}}
    stmia   r0!, {{r3-r9, r12}}
    subs    r2, #32
    bhs     1b
    adds    r2, #32
    pop     {{r4-r9}}
    b       2f
1:  ldr     r3, [r1], #4
    str     r3, [r0], #4
2:  subs    r2, #4
    bhs     1b
    adds    r2, #4
    beq     2f
1:  ldrb    r3, [r1], #1
    strb    r3, [r0], #1
    subs    r2, #1
    bne     1b
2:  bx      lr

1:  ldr     r3, [r1, r2]
    str     r3, [r0, r2]
.Lbackwards:
    subs    r2, #4
    bhs     1b
    adds    r2, #4
    b       2f
1:  ldrb    r3, [r1, r2]
    strb    r3, [r0, r2]
2:  subs    r2, #1
    bhs     1b
    bx      lr

// (start, bytes), where the start is aligned.
function ibrik_zero
function __aeabi_memclr4
function __aeabi_memclr8
    push    {{r4, r5}}
    movs    r2, #0
    movs    r3, #0
    movs    r4, #0
    movs    r5, #0
    b       2f
1:  stmia   r0!, {{r2-r5}}
    stmia   r0!, {{r2-r5}}
2:  subs    r1, #32
    bhs     1b
    adds    r1, #32
    pop     {{r4, r5}}
function __aeabi_memclr
    movs    r2, #0

// (start, bytes, byte)
.irp name, memset, memset4, memset8
function __aeabi_\name
.endr
    bfi     r2, r2, #8, #8
    bfi     r2, r2, #16, #16
    b       2f
1:  str     r2, [r0], #4
2:  subs    r1, #4
    bhs     1b
    adds    r1, #4
    b       2f
1:  strb    r2, [r0, r1]
2:  subs    r1, #1
    bhs     1b
    bx      lr
.popsection
