/* The 256 MiB that kseg0 shows. The first two and the last sixteen are left to the boot monitor. */
MEMORY {
  RAM : ORIGIN = 0xffffffff80200000, LENGTH = 238M
}
