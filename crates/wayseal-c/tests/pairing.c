/* A CAN frame and a software update, on each curve. */
#include "check.h"

#define NAME(text) ((wayseal_bytes){(const uint8_t *)text, sizeof(text) - 1})

static void test_frame(void) {
  const wayseal_bytes key = field(), data = field();
  wayseal_can_frame frame = {key, NAME("can0"), 0x124, 2, data};
  uint64_t last = 0;
  GIVES(BAD_SIGNATURE, wayseal_can_verify(&last, &frame));
  frame.id = 0x123;
  OK(wayseal_can_verify(&last, &frame));
  CHECK(last == 7);
  GIVES(REPLAY, wayseal_can_verify(&last, &frame));
  GIVES(NULL_POINTER, wayseal_can_verify(NULL, &frame));
  frame.data.len = 48;
  GIVES(MALFORMED, wayseal_can_verify(&last, &frame));
  frame.public_key = data;
  GIVES(BAD_KEY, wayseal_can_verify(&last, &frame));
}

static wayseal_bytes next_piece(void *context) {
  wayseal_bytes *rest = context, piece = {rest->data, rest->len < 100 ? rest->len : 100};
  *rest = (wayseal_bytes){rest->data + piece.len, rest->len - piece.len};
  return piece;
}

static void test_update(void) {
  const wayseal_bytes old_group = field(), group = field(), signature = field(), image = field();
  wayseal_bytes rest = image;
  wayseal_update update = {group, signature, NAME("brake"), 4, number(), next_piece, &rest};
  wayseal_pin pin = {{0}, 0};
  uint64_t version = 0;
  OK(wayseal_update_verify(&pin, &version, &update));
  CHECK(version == 5 && pin.epoch == 1);
  rest = (wayseal_bytes){image.data, image.len - 1};
  GIVES(CHANGED_IMAGE, wayseal_update_verify(&pin, &version, &update));
  update.installed_version = 6;
  GIVES(ROLLBACK, wayseal_update_verify(&pin, &version, &update));
  update.group = old_group;
  GIVES(OLDER_EPOCH, wayseal_update_verify(&pin, &version, &update));
  update.next_piece = NULL;
  GIVES(NULL_POINTER, wayseal_update_verify(&pin, &version, &update));
}

void test_pairing(void) {
  for (int curve = 0; curve < 2; curve++) {
    test_frame();
    test_update();
  }
}
