# Between compiled code and the interpreter. adapters.rs describes these, and the transfer.

.pushsection .text.ibrik_adapters, "ax"
.balign 4

.macro kept_by_c integer, float
    .irp n, 16,17,18,19,20,21,22,23
    \integer $\n, 8 * (\n - 16)($sp)
    .endr
    .irp n, 28,30,31
    \integer $\n, 64 + 8 * (\n - 28)($sp)
    .endr
    .irp n, 24,25,26,27,28,29,30,31
    \float  $f\n, 96 + 8 * (\n - 24)($sp)
    .endr
.endm

.macro argument_registers integer, float, base, offset
    .irp n, 4,5,6,7,8,9,10,11
    \integer $\n, \offset + 8 * (\n - 4)(\base)
    .endr
    .irp n, 12,13,14,15,16,17,18,19
    \float  $f\n, \offset + 64 + 8 * (\n - 12)(\base)
    .endr
.endm

# Below what C keeps come the stack arguments, then an `EntryFrame` and the way back up.
.globl ibrik_call, ibrik_call_return, ibrik_call_landing_pad
ibrik_call:                             # (transfer, stack arguments, code, thread, cards)
    daddiu  $sp, $sp, -160
    kept_by_c sd, sdc1
    sd      $4, 72($sp)
    move    $24, $4
    move    $25, $6
    move    $23, $7
    move    $22, $8
    move    $13, $sp
    dsll    $5, $5, 3
    ori     $12, $5, 8
    daddiu  $12, $12, 8
    dsubu   $sp, $sp, $12
    lw      $12, {exit_frame}($23)
    sw      $12, 0($sp)
    beqz    $5, 2f
     sw     $13, 4($sp)
1:  daddu   $12, $24, $5
    daddu   $13, $sp, $5
    ld      $12, 128($12)
    daddiu  $5, $5, -8
    bnez    $5, 1b
     sd     $12, 0($13)
2:  argument_registers ld, ldc1, $24, 0
    jalr    $25
     sw     $0, {exit_frame}($23)
ibrik_call_return:
    lw      $12, 4($sp)
    ld      $12, 72($12)
    sd      $2, 0($12)
    sdc1    $f0, 64($12)
    move    $2, $0
ibrik_call_landing_pad:
    lw      $12, 0($sp)
    lw      $sp, 4($sp)
    sw      $12, {exit_frame}($23)
    kept_by_c ld, ldc1
    jr      $31
     daddiu $sp, $sp, 160

# The registers are saved just below the caller's frame, which completes the transfer.
.globl ibrik_stub_interpret
ibrik_stub_interpret:                   # the cell is in $24
    sw      $sp, -144($sp)              # an `ExitFrame`
    daddiu  $sp, $sp, -144
    sw      $31, 4($sp)
    sw      $0, 8($sp)
    argument_registers sd, sdc1, $sp, 16
    sw      $sp, {exit_frame}($23)
    move    $4, $24
    jal     ibrik_interpret
     daddiu $5, $sp, 16
    lw      $31, 4($sp)
    dmtc1   $2, $f0
    sw      $0, {exit_frame}($23)
    jr      $31
     daddiu $sp, $sp, 144

.globl ibrik_with_stack, ibrik_on_stack
ibrik_with_stack:                       # (bytes, task, callback)
    dsubu   $4, $sp, $4
    daddiu  $4, $4, -16
ibrik_on_stack:                         # (top, task, callback)
    sd      $30, -16($sp)
    sd      $31, -8($sp)
    move    $30, $sp
    move    $25, $6
    jalr    $25
     move   $sp, $4
    ld      $31, -8($30)
    move    $sp, $30
    jr      $31
     ld     $30, -16($30)
.popsection
