/* ECDSA and ECQV, singly and in batches. */
#include "check.h"

enum { COUNT = 23 };

static int count_up(void *context, uint8_t *out, size_t len) {
  memset(out, 0, len);
  ++*(uint32_t *)context;
  memcpy(out, context, sizeof(uint32_t));
  return 0;
}

static int refuse(void *context, uint8_t *out, size_t len) {
  (void)context, (void)out, (void)len;
  return 1;
}

static uint32_t calls;
const wayseal_random generator = {count_up, &calls}, broken_generator = {refuse, NULL};

static uint8_t issuer_secret[32], issuer[33], keys[COUNT][32];
static struct holder {
  uint8_t secret[32], reconstruction[33], hash[32], contribution[32], signature[65];
} holders[COUNT];
static wayseal_response responses[COUNT];

static void certify(void *context, uint8_t *hash, wayseal_bytes reconstruction) {
  struct holder *holder = context;
  memcpy(holder->reconstruction, reconstruction.data, reconstruction.len);
  OK(wayseal_ecqv_hash(OUT(holder->hash), reconstruction, IN(issuer)));
  memcpy(hash, holder->hash, 32);
}

static void issue_and_validate(void) {
  uint8_t point[33], extracted[33], key[32];
  OK(wayseal_key_generate(&generator, OUT(issuer_secret), OUT(issuer), P256));
  for (int i = 0; i < COUNT; i++) {
    struct holder *it = &holders[i];
    OK(wayseal_key_generate(&generator, OUT(it->secret), OUT(point), P256));
    OK(wayseal_ecqv_issue(&generator, OUT(it->contribution), P256, IN(issuer_secret), IN(point), certify, it));
    responses[i] = (wayseal_response){IN(it->secret), IN(it->reconstruction), IN(it->hash), IN(it->contribution)};
  }
  wayseal_buffer all = {(uint8_t *)keys, sizeof keys, 0};
  holders[COUNT - 1].contribution[31] ^= 1;
  GIVES(BAD_RESPONSE, wayseal_ecqv_validate(OUT(key), P256, IN(issuer), &responses[COUNT - 1]));
  GIVES(BAD_RESPONSE, wayseal_ecqv_validate_batch(&generator, &all, P256, IN(issuer), responses, COUNT));
  CHECK(!memcmp(keys[0], (uint8_t[32]){0}, 32));
  holders[COUNT - 1].contribution[31] ^= 1;
  OK(wayseal_ecqv_validate_batch(&generator, &all, P256, IN(issuer), responses, COUNT));

  OK(wayseal_ecqv_validate(OUT(key), P256, IN(issuer), &responses[12]));
  OK(wayseal_key_public(OUT(point), P256, IN(keys[12])));
  OK(wayseal_ecqv_extract(OUT(extracted), P256, IN(issuer), responses[12].reconstruction, IN(holders[12].hash)));
  CHECK(!memcmp(key, keys[12], 32) && !memcmp(point, extracted, 33));
}

static void sign_and_verify(void) {
  static const uint8_t digest[32] = {1}, other[32] = {2};
  static wayseal_check checks[COUNT];
  wayseal_status results[COUNT];
  for (int i = 0; i < COUNT; i++) {
    struct holder *it = &holders[i];
    OK(wayseal_ecdsa_sign(&generator, OUT(it->signature), P256, IN(keys[i]), IN(digest)));
    checks[i] = (wayseal_check){IN(it->reconstruction), IN(it->hash), IN(digest), IN(it->signature)};
  }
  checks[1].signature = (wayseal_bytes){holders[1].signature + 1, 64};
  OK(wayseal_ecdsa_verify_batch(&generator, results, P256, IN(issuer), checks, COUNT));

  checks[3].digest = IN(other);
  checks[4].signature.len = 63;
  checks[9].key.len = 5;
  checks[10].digest.data = NULL;
  GIVES(BAD_SIGNATURE, wayseal_ecdsa_verify_batch(&generator, results, P256, IN(issuer), checks, COUNT));
  for (int i = 0; i < COUNT; i++) {
    CHECK(results[i] == wayseal_ecdsa_verify(P256, IN(issuer), &checks[i]));
    CHECK((results[i] != WAYSEAL_STATUS_OK) == (i == 3 || i == 4 || i == 9 || i == 10));
  }
  GIVES(BAD_KEY, wayseal_ecdsa_verify(P256, NOTHING, &checks[0]));

  OK(wayseal_ecdsa_sign(&generator, OUT(holders[0].signature), P256, IN(issuer_secret), IN(other)));
  OK(wayseal_ecdsa_verify(P256, NOTHING, &(wayseal_check){IN(issuer), NOTHING, IN(other), IN(holders[0].signature)}));
}

static void misuse(void) {
  uint8_t out[65] = {0}, zero[32] = {0};
  wayseal_buffer short_by_one = {out, 64, 0};
  wayseal_status result;
  GIVES(BUFFER_TOO_SMALL, wayseal_ecdsa_sign(&generator, &short_by_one, P256, IN(keys[0]), IN(zero)));
  CHECK(short_by_one.len == 65 && out[64] == 0);
  GIVES(BUFFER_TOO_SMALL, wayseal_ecqv_validate_batch(&generator, OUT(out), P256, IN(issuer), responses, 3));
  GIVES(BAD_KEY, wayseal_key_public(OUT(out), P256, IN(zero)));
  GIVES(UNSUPPORTED_CURVE, wayseal_key_public(OUT(out), 77, IN(keys[0])));
  GIVES(RANDOM_FAILED, wayseal_ecdsa_sign(&broken_generator, OUT(out), P256, IN(keys[0]), IN(zero)));
  GIVES(BAD_ARGUMENT, wayseal_ecdsa_verify_batch(&generator, &result, P256, NOTHING, (void *)responses, SIZE_MAX));

  GIVES(NULL_POINTER, wayseal_key_generate(NULL, OUT(out), OUT(out), P256));
  GIVES(NULL_POINTER, wayseal_key_generate(&(wayseal_random){NULL, NULL}, OUT(zero), OUT(out), P256));
  GIVES(NULL_POINTER, wayseal_key_generate(&generator, NULL, OUT(out), P256));
  GIVES(NULL_POINTER, wayseal_key_public(&(wayseal_buffer){NULL, 33, 0}, P256, IN(keys[0])));
  GIVES(NULL_POINTER, wayseal_key_public(OUT(out), P256, (wayseal_bytes){NULL, 32}));
  GIVES(NULL_POINTER, wayseal_ecdsa_verify(P256, NOTHING, NULL));
  GIVES(NULL_POINTER, wayseal_ecdsa_verify_batch(&generator, &result, P256, NOTHING, NULL, 1));
  GIVES(NULL_POINTER, wayseal_ecqv_issue(&generator, OUT(out), P256, IN(issuer_secret), IN(issuer), NULL, NULL));
  GIVES(NULL_POINTER, wayseal_ecqv_validate(OUT(out), P256, IN(issuer), NULL));
  GIVES(NULL_POINTER, wayseal_ecqv_validate_batch(&generator, OUT(out), P256, IN(issuer), NULL, 1));

  CHECK(!strcmp(wayseal_status_string(WAYSEAL_STATUS_OLDER_LIST), "a newer list is already loaded"));
  CHECK(!strcmp(wayseal_status_string(-1), "unknown status"));
}

void test_primitives(void) {
  issue_and_validate();
  sign_and_verify();
  misuse();
}
