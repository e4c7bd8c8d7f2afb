/* The kernel of a board that runs from its flash. The board's memory map, which comes first, gives
 * FLASH and RAM.
 *
 *   FLASH   vectors | constants | first values of the data | code | image
 *   RAM     trap stack | data | zeros | the image's writable sections | ...
 *
 * The trap stack is lowest, so that it overflows into no memory instead of into the kernel's. The
 * code is last, so that the builder can cut out of it what a program does not call.
 */
ENTRY(_start)
EXTERN(IBRIK_KERNEL_INFO)

/* `firmware!` gives the size that its kernel needs. */
PROVIDE(IBRIK_TRAP_STACK_BYTES = 4K);

PHDRS {
  vectors PT_LOAD FLAGS(4);
  rodata PT_LOAD FLAGS(4);
  data PT_LOAD FLAGS(6);
  text PT_LOAD FLAGS(5);
}

SECTIONS {
  .vectors : { KEEP(*(.vectors)) } > FLASH :vectors

  /* Where the flash starts at 0, the rest of the null guard stays empty. */
  .rodata MAX(ALIGN(8), 4K) : {
    __rodata_start = .;
    *(.rodata .rodata.*)
    . = ALIGN(8);
  } > FLASH :rodata

  .trap_stack (NOLOAD) : {
    . += IBRIK_TRAP_STACK_BYTES;
    __trap_stack_top = .;
  } > RAM :NONE

  .data : {
    __data_start = .;
    *(.data .data.*)
    . = ALIGN(8);
  } > RAM AT> FLASH :data

  .bss (NOLOAD) : {
    __bss_start = .;
    *(.bss .bss.*)
    . = ALIGN(8);
  } > RAM AT> RAM :NONE

  .text : {
    __text_start = .;
    KEEP(*(.text.entry))
    *(.text .text.*)
    . = ALIGN(8);
    __image_start = .;
  } > FLASH AT> FLASH :text

  __data_copy = LOADADDR(.data);
  __data_bytes = SIZEOF(.data);
  __bss_bytes = SIZEOF(.bss);

  __flash_end = ORIGIN(FLASH) + LENGTH(FLASH);
  __kernel_ram_start = ORIGIN(RAM);
  __kernel_ram_end = __bss_start + __bss_bytes;
  __ram_end = ORIGIN(RAM) + LENGTH(RAM);

  /DISCARD/ : { *(.ARM.exidx .ARM.exidx.* .ARM.extab.* .comment) }
}
