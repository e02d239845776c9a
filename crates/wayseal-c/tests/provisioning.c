/* Reads the fields that `cargo xtask test-c` wrote, in order. */
#include "check.h"

const uint8_t *provisioning;

wayseal_bytes field(void) {
  wayseal_bytes bytes = {provisioning + 2, (size_t)provisioning[0] << 8 | provisioning[1]};
  provisioning = bytes.data + bytes.len;
  return bytes;
}

int64_t number(void) {
  const uint8_t *bytes = field().data;
  int64_t value = 0;
  for (int i = 0; i < 8; i++) value = value << 8 | bytes[i];
  return value;
}
