/* Prints the verdict of each WSMP message in an Ethernet capture:
 *
 *     verify-capture ROOT.oer CA.oer CAPTURE
 */
#include <pcap/pcap.h>
#include <stdio.h>
#include <stdlib.h>
#include <wayseal.h>

static void require(wayseal_status status, const char *what) {
  if (status != WAYSEAL_STATUS_OK) {
    fprintf(stderr, "%s: %s\n", what, wayseal_status_string(status));
    exit(2);
  }
}

/* The bytes are good until the next call. */
static wayseal_bytes read_certificate(const char *path) {
  static uint8_t bytes[4096];
  FILE *file = fopen(path, "rb");
  if (!file) {
    perror(path);
    exit(2);
  }
  size_t len = fread(bytes, 1, sizeof bytes, file);
  fclose(file);
  return (wayseal_bytes){bytes, len};
}

/* A radio's stack does this. It handles WSMP version 3 without header extensions. */
static bool find_spdu(wayseal_bytes *spdu, uint32_t *psid, const uint8_t *frame, size_t len) {
  size_t at = 16;
  if (len < 24 || frame[12] != 0x88 || frame[13] != 0xdc || frame[14] != 3 || frame[15] != 0) {
    return false;
  }
  /* The leading ones of a PSID count its further bytes, and each length starts where the last ends. */
  static const uint32_t first_of_length[] = {0, 0x80, 0x4080, 0x204080};
  const int more = (frame[at] >= 0x80) + (frame[at] >= 0xc0) + (frame[at] >= 0xe0);
  *psid = frame[at++] & (0x7f >> more);
  for (int i = 0; i < more; i++) *psid = *psid << 8 | frame[at++];
  *psid += first_of_length[more];
  at += 1 + (frame[at] >= 0x80); /* length */
  *spdu = (wayseal_bytes){frame + at, len - at};
  return true;
}

int main(int argc, char **argv) {
  if (argc != 4) {
    fprintf(stderr, "usage: %s ROOT.oer CA.oer CAPTURE\n", argv[0]);
    return 2;
  }
  const wayseal_random random = {wayseal_system_random, NULL};
  const wayseal_capacity capacity = wayseal_capacity_host();
  const size_t size = wayseal_receiver_size(capacity);
  void *memory = malloc(size);
  wayseal_receiver *receiver;
  require(wayseal_receiver_init(&random, &receiver, memory, size, capacity), "receiver");
  require(wayseal_receiver_add_anchor(receiver, read_certificate(argv[1])), argv[1]);
  require(wayseal_receiver_add_certificate(receiver, read_certificate(argv[2])), argv[2]);

  char error[PCAP_ERRBUF_SIZE];
  pcap_t *capture = pcap_open_offline(argv[3], error);
  if (!capture) {
    fprintf(stderr, "%s\n", error);
    return 2;
  }
  struct pcap_pkthdr *header;
  const uint8_t *frame;
  int next, status = 0;
  for (unsigned number = 1; (next = pcap_next_ex(capture, &header, &frame)) == 1; number++) {
    wayseal_message message = {.now = (int64_t)header->ts.tv_sec * 1000000 + header->ts.tv_usec};
    uint32_t psid;
    if (!find_spdu(&message.spdu, &psid, frame, header->caplen)) {
      printf("%u not_v2x\n", number);
      continue;
    }
    wayseal_report report;
    require(wayseal_receiver_verify_wsmp(receiver, &report, &message, &psid, 1), "verify");

    uint8_t reason[256];
    wayseal_buffer text = {reason, sizeof reason, 0};
    require(wayseal_report_reason(&report, &text), "reason");
    printf("%u %s %s\n", number, wayseal_verdict_name(report.verdict), (char *)reason);
    status |= report.verdict != WAYSEAL_VERDICT_VALID;
  }
  if (next == PCAP_ERROR) {
    fprintf(stderr, "%s\n", pcap_geterr(capture));
    status = 2;
  }
  pcap_close(capture);
  free(memory);
  return status;
}
