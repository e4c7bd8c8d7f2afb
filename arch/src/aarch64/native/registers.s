// Saving every register: x0 to x30 by number from \base on, then q0 to q31.

.equ SAVED_BYTES, 32 * 8 + 32 * 16

.macro integer_pair op, base, a, b
    \op     x\a, x\b, [sp, \base + 8 * \a]
.endm

.macro vector_pair op, base, a, b
    \op     q\a, q\b, [sp, \base + 32 * 8 + 16 * \a]
.endm

.macro each_pair kind, op, base, a, b, rest:vararg
    \kind   \op, \base, \a, \b
    .ifnb \rest
    each_pair \kind, \op, \base, \rest
    .endif
.endm

// \op is stp or ldp. The scratch registers, x16 and x17, and x30 are left to the user.
.macro all_registers op, base
    each_pair integer_pair, \op, \base, 0,1, 2,3, 4,5, 6,7, 8,9, 10,11, 12,13, 14,15
    each_pair integer_pair, \op, \base, 18,19, 20,21, 22,23, 24,25, 26,27, 28,29
    each_pair vector_pair, \op, \base, 0,1, 2,3, 4,5, 6,7, 8,9, 10,11, 12,13, 14,15
    each_pair vector_pair, \op, \base, 16,17, 18,19, 20,21, 22,23, 24,25, 26,27, 28,29, 30,31
.endm

.macro load_address register, symbol
    adrp    \register, \symbol
    add     \register, \register, :lo12:\symbol
.endm

.macro load_constant register, value
    movz    \register, \value >> 16, lsl 16
    movk    \register, \value & 0xffff
.endm
