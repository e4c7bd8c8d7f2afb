/* The 64 KiB of core-coupled RAM at 0x10000000 are left alone: the heap has to be one stretch. */
MEMORY {
  FLASH : ORIGIN = 0x08000000, LENGTH = 1M
  RAM   : ORIGIN = 0x20000000, LENGTH = 128K
}
