ENTRY(reset)
SECTIONS {
  .text 0 : { KEEP(*(.vectors)) *(.text .text.* .rodata .rodata.*) }
  .ARM.exidx : { *(.ARM.exidx*) }
  provisioned = 0x200000;

  /* The stack lies below the data, so that an overflow faults. */
  stack_top = 0x20000000 + 48K;
  .data stack_top : { *(.data .data.*) }
  .bss : { *(.bss .bss.* COMMON) }
}
