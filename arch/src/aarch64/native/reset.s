// From a boot loader, or from reset, to Rust at EL1.
//
// Every core comes through `_start`, at any level, with its MMU and its data cache off. Core 0 boots,
// and the others sleep until it gives them a stack. They use `wfi`, because QEMU spins in `wfe`.

.pushsection .text.entry, "ax"
.globl _start
_start:
    // The header of a Linux `Image`, which tells boot loaders where a raw file belongs.
    b       1f
    .4byte  0
    .8byte  __text_offset               // from the start of RAM
    .8byte  0                           // the size, which the builder fills in
    .8byte  0, 0, 0, 0                  // little-endian, and at the very start of RAM
    .ascii  "ARM\x64"
    .4byte  0

1:  mov     x19, x0
    msr     daifset, 0xf
    bl      enter_el1
    mov     x9, 3 << 20                 // CPACR_EL1.FPEN: floating point does not trap
    msr     cpacr_el1, x9
    load_address x9, ibrik_vectors
    msr     vbar_el1, x9
    msr     cntv_ctl_el0, xzr
    isb
    msr     fpcr, xzr                   // round to nearest and keep subnormals, as Java does
    msr     spsel, 1
    mrs     x20, mpidr_el1
    ands    x20, x20, 0xffffff
    b.ne    further_core

    // Stores now bypass the cache, so a line that the loader has left there would hide them later.
    load_address x0, __data_start
    load_address x1, __trap_stack_top
    mov     sp, x1
    bl      ibrik_evict_data

    load_address x9, __bss_start
    load_address x10, __bss_end
1:  stp     xzr, xzr, [x9], 16
    cmp     x9, x10
    b.lo    1b
    load_address x9, {boot_argument}
    str     x19, [x9]
    b       ibrik_boot

1:  wfi
further_core:
    cmp     x20, {cores}
    b.hs    1b
    load_address x9, {stack_tops}
    ldr     w19, [x9, x20, lsl 2]
    cbz     w19, 1b
    bl      ibrik_enable_mmu            // other cores have cached the stack
    mov     sp, x19
    msr     spsel, 0
    sub     sp, x19, {trap_stack_bytes}
    b       ibrik_start_core

// Returns at EL1, having set each register of a higher level that bears on it: most reset to anything.
enter_el1:
    load_constant w9, {sctlr_off}
    msr     sctlr_el1, x9
    mrs     x11, CurrentEL
    cmp     x11, 2 << 2
    b.hs    1f
    ret

1:  mov     x9, 1 << 31                 // HCR_EL2.RW: EL1 is AArch64; no traps, and no second stage
    msr     hcr_el2, x9
    mov     x9, 0x33ff                  // only the bits that must be one
    msr     cptr_el2, x9
    msr     hstr_el2, xzr
    msr     vttbr_el2, xzr
    mov     x9, 3                       // EL1PCTEN and EL1PCEN: the counters are EL1's to use
    msr     cnthctl_el2, x9
    msr     cntvoff_el2, xzr
    mrs     x9, mdcr_el2
    and     x9, x9, 0x1f                // all but HPMN are traps
    msr     mdcr_el2, x9
    mrs     x9, mpidr_el1
    msr     vmpidr_el2, x9
    mrs     x9, midr_el1
    msr     vpidr_el2, x9
    mov     x12, 0x3c5                  // EL1 on its own stack, with everything masked
    b.hi    from_el3
    msr     spsr_el2, x12
    msr     elr_el2, x30
    eret

// No firmware has run. A Cortex-A53 takes part in coherence only once CPUECTLR_EL1.SMPEN is set,
// which must come before any use of its caches or TLB. x9 is MIDR_EL1.
from_el3:
    ubfx    x9, x9, 4, 12
    cmp     x9, 0xd03
    b.ne    1f
    mrs     x9, s3_1_c15_c2_1
    orr     x9, x9, 1 << 6
    msr     s3_1_c15_c2_1, x9
1:  mrs     x9, cntfrq_el0              // only a note for software, which EL3 alone can write
    cbnz    x9, 1f
    ldr     w9, counter_hz
    msr     cntfrq_el0, x9
1:  msr     cptr_el3, xzr
    msr     mdcr_el3, xzr
    mov     x9, 0x431                   // SCR_EL3: lower levels are AArch64 (RW) and non-secure (NS)
    msr     scr_el3, x9
    msr     spsr_el3, x12
    msr     elr_el3, x30
    eret

counter_hz:
    .4byte  __counter_hz

// Neither of these two uses a stack.
.globl ibrik_enable_mmu, ibrik_evict_data
ibrik_enable_mmu:
    mov     x9, {mair}
    msr     mair_el1, x9
    load_constant w9, {tcr}
    msr     tcr_el1, x9
    load_address x9, {root}
    msr     ttbr0_el1, x9
    dsb     sy
    isb
    tlbi    vmalle1
    ic      iallu
    dsb     ish
    isb
    load_constant w9, {sctlr_on}
    msr     sctlr_el1, x9
    isb
    ret

.popsection

// A resident loader links this alone.
.pushsection .text.ibrik_evict_data, "ax"
.balign 4
ibrik_evict_data:                       // (start, end), which is not empty
    mrs     x9, ctr_el0
    ubfx    x9, x9, 16, 4               // DminLine, in words
    mov     x10, 4
    lsl     x10, x10, x9
    neg     x9, x10
    and     x0, x0, x9
    dsb     sy
1:  dc      civac, x0
    add     x0, x0, x10
    cmp     x0, x1
    b.lo    1b
    dsb     sy
    ret
.popsection
