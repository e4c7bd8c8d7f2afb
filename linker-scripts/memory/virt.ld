/* RAM starts at 0x40000000, with the device tree in its first MiB. */
MEMORY {
  TABLES : ORIGIN = 0x401f0000, LENGTH = 64K
  RAM    : ORIGIN = 0x40200000, LENGTH = 254M
}

__translation_tables_start = ORIGIN(TABLES);
__translation_tables_end = ORIGIN(TABLES) + LENGTH(TABLES);
__text_offset = 0x200000;
__counter_hz = 62500000;
