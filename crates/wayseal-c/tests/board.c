/* Start-up for QEMU's MPS2 boards, which report through semihosting. */
#include "check.h"

enum { WRITE_TEXT = 0x04, EXIT = 0x18, SUCCESS = 0x20026, FAILURE = 0x20023 };

extern uint8_t stack_top[], provisioned[];
const bool has_all_curves = false;

static void semihost(uintptr_t operation, uintptr_t argument) {
  __asm__ volatile("mov r0, %0; mov r1, %1; bkpt 0xab" : : "r"(operation), "r"(argument) : "r0", "r1", "memory");
}

void fail(const char *what) {
  semihost(WRITE_TEXT, (uintptr_t)what);
  semihost(EXIT, FAILURE);
}

void abort(void) {
  for (;;) fail("abort or fault\n");
}

/* The emulator has loaded the data and cleared the RAM. */
void reset(void) {
  *(volatile uint32_t *)0xe000ed88 |= 0xf << 20; /* turn the floating-point unit on */
  __asm__ volatile("dsb; isb");
  test_primitives();
  provisioning = provisioned;
  test_pairing();
  test_station();
  semihost(EXIT, SUCCESS);
}

__attribute__((section(".vectors"), used)) static const struct {
  void *stack;
  void (*handlers[3])(void);
} vectors = {stack_top, {reset, abort, abort}};
