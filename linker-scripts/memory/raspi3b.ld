/* The boot code is in page 0, and the VideoCore keeps up to 76 MiB at the top. */
MEMORY {
  TABLES : ORIGIN = 0x70000, LENGTH = 64K
  RAM    : ORIGIN = 0x80000, LENGTH = 948M - 512K
}

__translation_tables_start = ORIGIN(TABLES);
__translation_tables_end = ORIGIN(TABLES) + LENGTH(TABLES);
__text_offset = 0x80000;
__counter_hz = 19200000;
