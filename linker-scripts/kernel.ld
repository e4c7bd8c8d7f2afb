/* The kernel of a board that runs from RAM. The board's memory map, which comes first, gives RAM, and on
 * AArch64 also what `arch` needs to know of the board before Rust runs.
 *
 * Each protection starts a page. That matters without an MMU too: QEMU makes a store a hundred
 * times slower if its page holds code.
 */
ENTRY(_start)
EXTERN(IBRIK_KERNEL_INFO)

PHDRS {
  text PT_LOAD FLAGS(5);
  rodata PT_LOAD FLAGS(4);
  data PT_LOAD FLAGS(6);
}

SECTIONS {
  .text : {
    __text_start = .;
    KEEP(*(.text.entry))
    *(.text .text.*)
  } > RAM :text

  .rodata : ALIGN(4K) {
    __rodata_start = .;
    *(.rodata .rodata.* .got)
  } > RAM :rodata

  .data : ALIGN(4K) {
    __data_start = .;
    *(.data .data.* .sdata .sdata.*)
  } > RAM :data

  .bss (NOLOAD) : ALIGN(16) {
    __bss_start = .;
    *(.sbss .sbss.* .bss .bss.*)
    . = ALIGN(16);
    __bss_end = .;
    /* The stack of booting, and afterwards of traps. */
    . += 4K;
    __trap_stack_top = .;
  } > RAM :data

  __image_start = ALIGN(4K);
  __flash_end = 0;
  __kernel_ram_start = __data_start;
  __kernel_ram_end = __trap_stack_top;
  __ram_end = ORIGIN(RAM) + LENGTH(RAM);

  /DISCARD/ : { *(.eh_frame .eh_frame_hdr .comment .MIPS.abiflags .MIPS.options .pdr .mdebug.*) }
}
