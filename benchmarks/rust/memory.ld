/* All that is written is on the stack. */
ENTRY(reset)

SECTIONS {
    .text 0 : {
        LONG(0x20400000)
        LONG(reset | 1)
        *(.text .text.* .rodata .rodata.*)
    }
    /DISCARD/ : { *(.ARM.exidx*) }
}
