/* The receiver and the sender, on the data that the Rust firmware is provisioned with. */
#include "check.h"

enum { PSEUDONYMS = 20 };

static wayseal_bytes root, ca, crl;
static uint8_t keys[PSEUDONYMS][32];
static wayseal_credential credentials[PSEUDONYMS];
static wayseal_receiver *receiver;
static int64_t now;

static void validate_pseudonyms(void) {
  static uint8_t issuer[33], points[PSEUDONYMS][33], hashes[PSEUDONYMS][32];
  static wayseal_response responses[PSEUDONYMS];
  OK(wayseal_certificate_point(OUT(issuer), ca));
  for (int i = 0; i < PSEUDONYMS; i++) {
    const wayseal_bytes certificate = field(), secret = field(), contribution = field();
    OK(wayseal_certificate_point(OUT(points[i]), certificate));
    OK(wayseal_certificate_hash(OUT(hashes[i]), certificate, ca));
    responses[i] = (wayseal_response){secret, IN(points[i]), IN(hashes[i]), contribution};
    credentials[i] = (wayseal_credential){certificate, IN(keys[i]), P256};
  }
  wayseal_buffer all = {(uint8_t *)keys, sizeof keys, 0};
  OK(wayseal_ecqv_validate_batch(&generator, &all, P256, IN(issuer), responses, PSEUDONYMS));
}

static void start_receiver(void) {
  static uint8_t memory[68 << 10];
  const wayseal_capacity capacity = wayseal_capacity_controller();
  wayseal_capacity huge = capacity;
  const size_t size = wayseal_receiver_size(capacity);
  CHECK(size < sizeof memory);
  huge.senders = SIZE_MAX / 3;
  GIVES(BUFFER_TOO_SMALL, wayseal_receiver_init(&generator, &receiver, memory, sizeof memory, huge));
  GIVES(BUFFER_TOO_SMALL, wayseal_receiver_init(&generator, &receiver, memory, size - 1, capacity));
  GIVES(NULL_POINTER, wayseal_receiver_init(&generator, &receiver, NULL, size, capacity));
  GIVES(NULL_POINTER, wayseal_receiver_init(&generator, NULL, memory, size, capacity));
  GIVES(RANDOM_FAILED, wayseal_receiver_init(&broken_generator, &receiver, memory, size, capacity));
  GIVES(NULL_POINTER, wayseal_receiver_add_anchor(receiver, root));

  OK(wayseal_receiver_init(&generator, &receiver, memory + 1, size, capacity));
  GIVES(BAD_CERTIFICATE, wayseal_receiver_add_anchor(receiver, crl));
  GIVES(BAD_LIST, wayseal_receiver_add_crl(receiver, crl));
  OK(wayseal_receiver_add_anchor(receiver, root));
  OK(wayseal_receiver_add_certificate(receiver, ca));
  OK(wayseal_receiver_add_crl(receiver, crl));
  GIVES(BAD_LIST, wayseal_receiver_add_trust_list(receiver, crl));
}

static void receive_stream(void) {
  static wayseal_report reports[3];
  const int64_t count = number();
  CHECK(count > 0 && count % 3 == 0);
  for (int first = 0; first < count; first += 3) {
    wayseal_message messages[3];
    wayseal_bytes expected[3];
    for (int i = 0; i < 3; i++) {
      now = number() + (1072915200LL - 5) * 1000000; /* from 2004, with five leap seconds */
      messages[i] = (wayseal_message){field(), now, 0};
      expected[i] = field();
      field(); /* the name of a figure */
    }
    OK(wayseal_receiver_verify(receiver, reports, messages, 3));
    for (int i = 0; i < 3; i++) {
      const char *verdict = wayseal_verdict_name(reports[i].verdict);
      /* The unsupported message is on a curve that only the host's library has. */
      if (has_all_curves && !memcmp(expected[i].data, "unsupported", 11)) {
        expected[i] = (wayseal_bytes){(const uint8_t *)"valid", 5};
      }
      CHECK(strlen(verdict) == expected[i].len && !memcmp(verdict, expected[i].data, expected[i].len));
      CHECK(reports[i].verdict == WAYSEAL_VERDICT_VALID || reports[i].payload.len == 0);
    }
  }
  /* The last message signs another SPDU, which is no data for the application. */
  wayseal_content kind;
  wayseal_bytes content;
  OK(wayseal_report_content(&reports[2], &kind, &content));
  CHECK(reports[2].payload.len == 0 && kind == WAYSEAL_CONTENT_SPDU && content.len > 100);
}

static void send(void) {
  static uint8_t memory[10 << 10], spdu[400], text[64], payload[] = {1, 2, 3};
  static wayseal_report report;
  uint8_t signer[8], next_signer[8];
  const size_t size = wayseal_sender_size(4, 1);
  wayseal_sender *sender;
  wayseal_ssp form;
  CHECK(size < sizeof memory);
  GIVES(BUFFER_TOO_SMALL, wayseal_sender_init(&sender, memory, size - 1, credentials, 4, &ca, 1));
  GIVES(NULL_POINTER, wayseal_sender_init(&sender, memory, size, NULL, 4, &ca, 1));
  OK(wayseal_sender_init(&sender, memory + 1, size, credentials, 4, &ca, 1));
  OK(wayseal_sender_set_pseudonym_seconds(sender, 0));
  GIVES(BAD_ARGUMENT, wayseal_sender_observe(sender, &report));

  wayseal_outgoing outgoing = {.psid = 32, .payload = IN(payload), .now = now};
  wayseal_buffer out = {spdu, 10, 0};
  GIVES(BUFFER_TOO_SMALL, wayseal_sender_sign(sender, &generator, &out, NULL, &outgoing));
  CHECK(spdu[10] == 0 && out.len < sizeof spdu);
  out.capacity = out.len;
  OK(wayseal_sender_sign(sender, &generator, &out, OUT(signer), &outgoing));

  wayseal_message message = {{spdu, out.len}, WAYSEAL_NO_CLOCK, 0};
  OK(wayseal_receiver_verify_wsmp(receiver, &report, &message, &(uint32_t){130}, 1));
  CHECK(report.verdict == WAYSEAL_VERDICT_NOT_PERMITTED);
  OK(wayseal_receiver_verify_wsmp(receiver, &report, &message, &(uint32_t){32}, 1));
  CHECK(report.verdict == WAYSEAL_VERDICT_VALID && report.psid == 32 && report.generation_time == now);
  CHECK(!memcmp(report.signer, signer, 8) && report.payload.len == 3 && !memcmp(report.payload.data, payload, 3));
  OK(wayseal_report_warnings(&report, OUT(text)));
  CHECK(report.has_warnings && strstr((char *)text, "no_clock"));
  OK(wayseal_report_ssp(&report, &form, OUT(text)));
  CHECK(form == WAYSEAL_SSP_ABSENT);
  OK(wayseal_sender_observe(sender, &report));

  OK(wayseal_receiver_set_policy(receiver, false, &(wayseal_rule){.psid = 32, .past_ms = 5}, 1));
  message.now = now + 6000;
  OK(wayseal_receiver_verify(receiver, &report, &message, 1));
  OK(wayseal_report_reason(&report, OUT(text)));
  CHECK(report.is_signature_valid && !strcmp((char *)text, "the message is 6ms old; the limit is 5ms"));
  wayseal_buffer cut = {text, 4, 0};
  GIVES(BUFFER_TOO_SMALL, wayseal_report_reason(&report, &cut));
  CHECK(!strcmp((char *)text, "the") && cut.len == 41);
  GIVES(BAD_ARGUMENT, wayseal_report_ssp(&report, &form, OUT(text)));
  GIVES(NULL_POINTER, wayseal_report_reason(NULL, &cut));
  GIVES(NULL_POINTER, wayseal_receiver_verify(receiver, NULL, &message, 1));
  GIVES(NULL_POINTER, wayseal_receiver_verify(receiver, &report, NULL, 1));

  OK(wayseal_sender_change_pseudonym(sender));
  OK(wayseal_sender_pseudonym(sender, &generator, OUT(next_signer), 32, now));
  CHECK(memcmp(signer, next_signer, 8));
  OK(wayseal_sender_sign(sender, &generator, OUT(spdu), OUT(signer), &outgoing));
  CHECK(!memcmp(signer, next_signer, 8));
  outgoing.now *= 2;
  GIVES(NO_CURRENT_CERTIFICATE, wayseal_sender_sign(sender, &generator, OUT(spdu), NULL, &outgoing));
  outgoing.psid = 99;
  GIVES(NOT_PERMITTED, wayseal_sender_sign(sender, &generator, OUT(spdu), NULL, &outgoing));
  GIVES(NULL_POINTER, wayseal_sender_sign(sender, &generator, OUT(spdu), NULL, NULL));
  GIVES(NULL_POINTER, wayseal_sender_wipe(NULL));
  OK(wayseal_sender_wipe(sender));
  for (size_t i = 1; i <= size; i++) CHECK(memory[i] == 0);
}

void test_station(void) {
  field(); /* the Rust firmware's seed */
  root = field(), ca = field(), crl = field();
  validate_pseudonyms();
  start_receiver();
  receive_stream();
  send();
}
