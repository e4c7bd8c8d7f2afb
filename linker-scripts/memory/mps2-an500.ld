/* What stands for the flash is SSRAM, which the board's controller fills. RAM is the PSRAM. */
MEMORY {
  FLASH : ORIGIN = 0x00000000, LENGTH = 4M
  RAM   : ORIGIN = 0x60000000, LENGTH = 16M
}
