/* The resident loader of every board that has one. The board's memory map, which comes first, gives RAM.
 *
 * It is a raw file that starts wherever it is stored, and copies itself here: out of the flash that
 * it will write, and out of the way of the firmware.
 */
OUTPUT_FORMAT(binary)
ENTRY(ibrik_loader_start)

__firmware_start = ORIGIN(RAM);

SECTIONS {
  .text ORIGIN(RAM) + 30M : {
    __loader_start = .;
    KEEP(*(.loader_entry))
    *(.text .text.*)
    *(.rodata .rodata.* .got .data .data.* .sdata .sdata.*)
    /* So that it is zero with no code to clear it. It is a few bytes. */
    *(.sbss .sbss.* .bss .bss.*)
    . = ALIGN(16);
    __loader_end = .;
  } > RAM
  __loader_stack_top = __loader_end + 64K;

  /DISCARD/ : { *(.defmt .defmt.* .eh_frame .eh_frame_hdr .comment .MIPS.* .pdr .mdebug.*) }
}
