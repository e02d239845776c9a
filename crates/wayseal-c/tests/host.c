#include <stdio.h>
#include <stdlib.h>

#include "check.h"

const bool has_all_curves = true;

void fail(const char *what) {
  fputs(what, stderr);
  exit(1);
}

int main(int argc, char **argv) {
  static uint8_t provisioned[1 << 20];
  FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
  CHECK(file && fread(provisioned, 1, sizeof provisioned, file) && !fclose(file));
  CHECK(wayseal_system_random(NULL, NULL, 1) != 0);
  test_primitives();
  provisioning = provisioned;
  test_pairing();
  test_station();
  return 0;
}
