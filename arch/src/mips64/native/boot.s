# From reset to Rust, and from a trap to Rust and back. A delay slot is indented by one more space.

.pushsection .text.entry, "ax"
.globl _start

# The start is also the exception base. Its first vector, the 32-bit TLB refill, is never taken
# with wide addresses on. The others are the 64-bit refill, cache errors, and all the rest.
.balign 4096
_start:
    b       reset
     nop
.rept 3
    .balign 128
    b       trap
     move   $27, $sp
.endr

# A boot loader may come with ERL or interrupts on, and by an uncached address. It has set the caches
# up, as it must to use RAM at all, and has written back what it loaded.
reset:
    li      $12, {status} | {boot_vectors}
    mtc0    $12, $12                    # EBase may change only while Status.BEV is set
    mtc0    $0, $13                     # Cause: the counter runs, and interrupts share the vector
    mfc0    $12, $15, 1                 # EBase has the core's number; only core 0 goes on
    andi    $12, $12, 0x3ff
1:  bnez    $12, 1b
     move   $16, $7
    move    $17, $6

    mfc0    $12, $16                    # Config.K0: if kseg0 is uncached (2), make it write-back (3)
    andi    $13, $12, 7
    xori    $13, $13, 2
    sltiu   $13, $13, 1
    or      $12, $12, $13
    mtc0    $12, $16
    load_address $12, 1f
    jr.hb   $12
     nop

1:  load_address $12, _start
    mtc0    $12, $15, 1
    ehb
    li      $12, {status}
    mtc0    $12, $12
    ehb
    ctc1    $0, $31                     # round to nearest, keep subnormals and never trap

    # The TLB starts out holding anything. Give each entry a page of its own that is never
    # translated, since two that match are a machine check.
    mfc0    $12, $16, 1
    ext     $12, $12, 25, 6             # Config1.MMUSize: the last index
    dmtc0   $0, $2                      # EntryLo0
    dmtc0   $0, $3                      # EntryLo1
    mtc0    $0, $5                      # PageMask
    lui     $13, 0xa000
1:  mtc0    $12, $0                     # Index
    dmtc0   $13, $10                    # EntryHi
    ehb
    tlbwi
    daddiu  $13, $13, 0x2000
    bnez    $12, 1b
     addiu  $12, $12, -1

    load_address $sp, __trap_stack_top
    load_address $4, __bss_start
    load_address $5, __bss_end
    jal     ibrik_zero
     nop
    load_address $12, {boot_arguments}
    sd      $17, 8($12)
    j       ibrik_boot
     sd     $16, 0($12)

.globl ibrik_switch_stack               # (top, next)
ibrik_switch_stack:
    jr      $5
     move   $sp, $4

.globl ibrik_clear_hazards
ibrik_clear_hazards:
    jr.hb   $31
     nop

# Only an enabled interrupt is sure to end `wait`. One that comes between the two instructions would
# be missed, so the trap handler steps over a `wait` that has not begun.
.globl ibrik_wait_for_interrupt
ibrik_wait_for_interrupt:
    mfc0    $12, $12
    ori     $13, $12, 1
    mtc0    $13, $12
about_to_wait:
    wait
    mtc0    $12, $12
    jr.hb   $31
     nop

# The frame is a `Trap`, then HI and LO, padded to 64 bytes, and then the registers.
.equ TRAP_BYTES, 64

.macro scratch_registers op
    .irp n, 1,24,25
    \op     $\n, TRAP_BYTES + 8 * \n($sp)
    .endr
.endm

# $27 holds the stack pointer. Only a fault can interrupt a handler, and that never returns.
trap:
    load_address $sp, __trap_stack_top - TRAP_BYTES - SAVED_BYTES
    scratch_registers sd
    all_registers sd, sdc1, TRAP_BYTES
    dmfc0   $4, $14                     # EPC
    mfc0    $5, $13                     # Cause
    dmfc0   $6, $8                      # BadVAddr
    load_address $7, about_to_wait
    bne     $4, $7, 1f
     mfhi   $8
    daddiu  $4, $4, 4
1:  mflo    $9
    sd      $4, 0($sp)
    sd      $27, 8($sp)
    sd      $31, 16($sp)
    sd      $5, 24($sp)
    sd      $6, 32($sp)
    sd      $8, 40($sp)
    sd      $9, 48($sp)
    jal     ibrik_trap
     move   $4, $sp
    ld      $4, 0($sp)
    ld      $31, 16($sp)
    ld      $8, 40($sp)
    ld      $9, 48($sp)
    dmtc0   $4, $14
    mthi    $8
    mtlo    $9
    scratch_registers ld
    all_registers ld, ldc1, TRAP_BYTES
    ld      $sp, 8($sp)
    ehb
    eret
.popsection
