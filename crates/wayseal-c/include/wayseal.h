/* Wayseal: V2X message security. MIT OR Apache-2.0.
 *
 * - Arguments come in one order: context, outputs, inputs.
 * - A null pointer or a short buffer gives an error. Any other pointer must be aligned and valid
 *   for its length during the call, and outputs must not overlap inputs.
 * - The library allocates nothing and has no global state. One thread at a time may use a receiver
 *   or a sender.
 * - Times are microseconds since 1970 without leap seconds, as a system clock counts them.
 * - Secret keys are big-endian, as long as the curve's field. They are handled in constant time.
 *   Public keys are in SEC 1 form, and come out compressed.
 */

#ifndef WAYSEAL_H
#define WAYSEAL_H

/* `cargo xtask c-header` writes this file. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/**
 * For `wayseal_message.now` where there is no clock. Freshness is then not checked.
 */
#define WAYSEAL_NO_CLOCK -1

/**
 * What became of a call. A message that is not valid is no error: see `wayseal_report`.
 */
enum wayseal_status
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  WAYSEAL_STATUS_OK = 0,
  WAYSEAL_STATUS_NULL_POINTER = 1,
  /**
   * The buffer's `len` says how much is needed.
   */
  WAYSEAL_STATUS_BUFFER_TOO_SMALL = 2,
  WAYSEAL_STATUS_BAD_ARGUMENT = 3,
  WAYSEAL_STATUS_UNSUPPORTED_CURVE = 4,
  WAYSEAL_STATUS_RANDOM_FAILED = 5,
  WAYSEAL_STATUS_BAD_KEY = 6,
  WAYSEAL_STATUS_BAD_SIGNATURE = 7,
  WAYSEAL_STATUS_BAD_CERTIFICATE = 8,
  WAYSEAL_STATUS_BAD_RESPONSE = 9,
  WAYSEAL_STATUS_STORE_FULL = 10,
  WAYSEAL_STATUS_BAD_LIST = 11,
  WAYSEAL_STATUS_OLDER_LIST = 12,
  WAYSEAL_STATUS_NOT_PERMITTED = 13,
  WAYSEAL_STATUS_NO_CURRENT_CERTIFICATE = 14,
  WAYSEAL_STATUS_MALFORMED = 15,
  WAYSEAL_STATUS_REPLAY = 16,
  WAYSEAL_STATUS_OTHER_GROUP = 17,
  WAYSEAL_STATUS_OLDER_EPOCH = 18,
  WAYSEAL_STATUS_NEWER_EPOCH = 19,
  WAYSEAL_STATUS_GROUP_EXPIRED = 20,
  WAYSEAL_STATUS_EXPIRED = 21,
  WAYSEAL_STATUS_OTHER_TARGET = 22,
  WAYSEAL_STATUS_ROLLBACK = 23,
  WAYSEAL_STATUS_CHANGED_IMAGE = 24,
  /**
   * A defect of the library. Initialise the receiver or sender again.
   */
  WAYSEAL_STATUS_INTERNAL = 100,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum wayseal_status wayseal_status;
#else
typedef int32_t wayseal_status;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

/**
 * What became of a message. None is 0, so a blank report is not valid.
 */
enum wayseal_verdict
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  WAYSEAL_VERDICT_VALID = 1,
  WAYSEAL_VERDICT_UNSIGNED = 2,
  WAYSEAL_VERDICT_ENCRYPTED = 3,
  WAYSEAL_VERDICT_MALFORMED = 4,
  WAYSEAL_VERDICT_UNSUPPORTED = 5,
  WAYSEAL_VERDICT_UNKNOWN_SIGNER = 6,
  WAYSEAL_VERDICT_BAD_SIGNATURE = 7,
  WAYSEAL_VERDICT_UNKNOWN_ISSUER = 8,
  WAYSEAL_VERDICT_BAD_CERTIFICATE = 9,
  WAYSEAL_VERDICT_REVOKED = 10,
  WAYSEAL_VERDICT_OUTSIDE_VALIDITY = 11,
  WAYSEAL_VERDICT_NOT_PERMITTED = 12,
  WAYSEAL_VERDICT_OUTSIDE_REGION = 13,
  WAYSEAL_VERDICT_STALE = 14,
  WAYSEAL_VERDICT_FUTURE = 15,
  WAYSEAL_VERDICT_REPLAY = 16,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum wayseal_verdict wayseal_verdict;
#else
typedef int32_t wayseal_verdict;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

/**
 * The form of a certificate's service-specific permissions. Absent and empty differ.
 */
enum wayseal_ssp
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  WAYSEAL_SSP_ABSENT = 0,
  WAYSEAL_SSP_OPAQUE = 1,
  WAYSEAL_SSP_BITMAP = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum wayseal_ssp wayseal_ssp;
#else
typedef int32_t wayseal_ssp;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

/**
 * What a message signs.
 */
enum wayseal_content
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  /**
   * The application's data.
   */
  WAYSEAL_CONTENT_DATA = 1,
  /**
   * Another SPDU, which has not been verified or decrypted.
   */
  WAYSEAL_CONTENT_SPDU = 2,
  /**
   * The hash of data that travels apart. The caller must compare it.
   */
  WAYSEAL_CONTENT_EXTERNAL_HASH = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum wayseal_content wayseal_content;
#else
typedef int32_t wayseal_content;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

/**
 * The values of a `curve` argument.
 */
enum wayseal_curve
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  WAYSEAL_CURVE_NIST_P256 = 1,
  WAYSEAL_CURVE_BRAINPOOL_P256R1 = 2,
  WAYSEAL_CURVE_BRAINPOOL_P384R1 = 3,
  WAYSEAL_CURVE_NIST_P384 = 4,
  WAYSEAL_CURVE_SECP256K1 = 5,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum wayseal_curve wayseal_curve;
#else
typedef int32_t wayseal_curve;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

/**
 * Verifies messages. It lives in the memory given to `wayseal_receiver_init`, and needs no clean-up.
 */
typedef struct wayseal_receiver wayseal_receiver;

/**
 * Signs a station's messages. It lives in the memory given to `wayseal_sender_init`, with copies
 * of the secret keys, until `wayseal_sender_wipe`.
 */
typedef struct wayseal_sender wayseal_sender;

/**
 * A source of secret random bytes, such as a hardware generator. Each call of the library asks it
 * for 32 bytes at most. **Whoever can predict it can learn keys, and forge in batches.**
 */
typedef struct wayseal_random {
  /**
   * Fills `out` and returns 0, or returns another value if it cannot.
   */
  int (*fill)(void *context, uint8_t *out, size_t len);
  /**
   * Passed to `fill`.
   */
  void *context;
} wayseal_random;

/**
 * Room to write in. Nothing is written past `capacity`.
 */
typedef struct wayseal_buffer {
  uint8_t *data;
  size_t capacity;
  /**
   * Set by the call: the bytes written, or those needed if `capacity` is too small.
   */
  size_t len;
} wayseal_buffer;

/**
 * Bytes to read. `data` may be null only if `len` is 0.
 */
typedef struct wayseal_bytes {
  const uint8_t *data;
  size_t len;
} wayseal_bytes;

/**
 * One signature to verify.
 */
typedef struct wayseal_check {
  /**
   * The signer's public key, or the reconstruction value of its implicit certificate.
   */
  struct wayseal_bytes key;
  /**
   * Empty, or the 32 bytes of `wayseal_ecqv_hash` for an implicit certificate.
   */
  struct wayseal_bytes certificate_hash;
  struct wayseal_bytes digest;
  /**
   * `r` and `s`, or the compressed point R and `s`. Only the second form gains from a batch.
   */
  struct wayseal_bytes signature;
} wayseal_check;

/**
 * An issuer's answer, as the requester holds it.
 */
typedef struct wayseal_response {
  /**
   * The secret key of the request.
   */
  struct wayseal_bytes request_secret;
  /**
   * From the certificate.
   */
  struct wayseal_bytes reconstruction;
  /**
   * 32 bytes.
   */
  struct wayseal_bytes certificate_hash;
  /**
   * The issuer's contribution to the secret key.
   */
  struct wayseal_bytes contribution;
} wayseal_response;

/**
 * A CAN FD frame as it arrived, and what the configuration says of its ID.
 */
typedef struct wayseal_can_frame {
  /**
   * The content of the sender's `.pub` file.
   */
  struct wayseal_bytes public_key;
  /**
   * The bus's name, without a final NUL.
   */
  struct wayseal_bytes bus;
  /**
   * With the top bit set if it is extended.
   */
  uint32_t id;
  /**
   * The payload is the first this many bytes of `data`.
   */
  size_t payload_len;
  struct wayseal_bytes data;
} wayseal_can_frame;

/**
 * What a device remembers of its group, across resets. All zeros pins the first group that it sees.
 */
typedef struct wayseal_pin {
  uint8_t issuer[32];
  uint32_t epoch;
} wayseal_pin;

/**
 * A software update, and the device that it is offered to.
 */
typedef struct wayseal_update {
  /**
   * The content of `group.pub`.
   */
  struct wayseal_bytes group;
  /**
   * The content of the image's `.sig` file.
   */
  struct wayseal_bytes signature;
  /**
   * The device's target name, without a final NUL.
   */
  struct wayseal_bytes target;
  uint64_t installed_version;
  int64_t now;
  /**
   * Gives the image's next piece, which must last until the next call, and an empty one at its
   * end. It is called only if the manifest passes.
   */
  struct wayseal_bytes (*next_piece)(void *context);
  void *context;
} wayseal_update;

/**
 * The sizes of a receiver's stores. Start from `wayseal_capacity_host` or `_controller`.
 */
typedef struct wayseal_capacity {
  /**
   * Trust anchors and intermediates.
   */
  size_t authorities;
  /**
   * Senders' certificates. At most two thirds are proven ones.
   */
  size_t senders;
  /**
   * The longest certificate of an authority.
   */
  size_t authority_certificate_len;
  /**
   * The longest certificate of a sender.
   */
  size_t sender_certificate_len;
  /**
   * Replay histories: one for each sender on each channel.
   */
  size_t histories;
  /**
   * The messages in each history.
   */
  size_t history_len;
  /**
   * Senders that have a table at one time. Tables only save time.
   */
  size_t sender_tables;
  /**
   * Issuers that have a table at one time.
   */
  size_t issuer_tables;
  /**
   * The size of each table: 2 KiB to 512 KiB, or to 8 KiB on bare metal.
   */
  size_t table_bytes;
  /**
   * The payloads of all revocation lists.
   */
  size_t crl_bytes;
  /**
   * Words in the index of revoked certificates: twice their number in one period is ample.
   */
  size_t crl_index_words;
} wayseal_capacity;

/**
 * How fresh the messages of one PSID must be.
 */
typedef struct wayseal_rule {
  uint32_t psid;
  /**
   * The greatest age.
   */
  uint32_t past_ms;
  /**
   * How far ahead of the clock a generation time may be.
   */
  uint32_t future_ms;
  /**
   * Whether a message with an expiry time stays fresh until then.
   */
  bool until_expiry;
  /**
   * Whether a repeat is only a warning.
   */
  bool allows_repeats;
} wayseal_rule;

/**
 * The result for one message. It may be copied, and is good while the message's bytes are.
 * Unless the verdict is valid, the PSID, signer and time are only what the message claims.
 */
typedef struct wayseal_report {
  wayseal_verdict verdict;
  /**
   * 0 if the message is not signed data.
   */
  uint32_t psid;
  /**
   * The data that was signed. It is empty unless the verdict is valid, and also if the message
   * signs something else: see `wayseal_report_content`.
   */
  struct wayseal_bytes payload;
  /**
   * The HashedId8 of the signer's certificate, or zeros.
   */
  uint8_t signer[8];
  /**
   * 0 if the message has none.
   */
  int64_t generation_time;
  /**
   * Whether the signature verifies under the signer's key, whoever that is.
   */
  bool is_signature_valid;
  /**
   * See `wayseal_report_warnings`.
   */
  bool has_warnings;
  uint32_t private_tag;
  uint64_t private_state[64];
} wayseal_report;

/**
 * A received SPDU.
 */
typedef struct wayseal_message {
  /**
   * Bytes after its end are ignored.
   */
  struct wayseal_bytes spdu;
  /**
   * The receiver's clock, or `WAYSEAL_NO_CLOCK`.
   */
  int64_t now;
  /**
   * Replay is judged for each channel apart, since two radios may hear one message.
   */
  uint32_t channel;
} wayseal_message;

/**
 * A certificate and its secret key. That they belong together is not checked.
 */
typedef struct wayseal_credential {
  struct wayseal_bytes certificate;
  struct wayseal_bytes secret_key;
  /**
   * A `wayseal_curve`. An implicit certificate does not name its own.
   */
  int32_t curve;
} wayseal_credential;

/**
 * A message to sign. Its PSID selects the profile: BSM, CAM, DENM or another.
 */
typedef struct wayseal_outgoing {
  uint32_t psid;
  struct wayseal_bytes payload;
  /**
   * The generation time.
   */
  int64_t now;
  /**
   * A DENM needs a location.
   */
  bool has_location;
  /**
   * In tenths of a microdegree.
   */
  int32_t latitude;
  /**
   * In tenths of a microdegree.
   */
  int32_t longitude;
  /**
   * In decimetres above the ellipsoid, plus 4096.
   */
  uint16_t elevation;
} wayseal_outgoing;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * Signs a digest. The signature is the compressed point R, then `s`: 65 bytes on a 256-bit curve.
 * Without its first byte it is plain `r` and `s`, except with a probability near 2^-128.
 */
wayseal_status wayseal_ecdsa_sign(const struct wayseal_random *random,
                                  struct wayseal_buffer *signature,
                                  int32_t curve,
                                  struct wayseal_bytes secret_key,
                                  struct wayseal_bytes digest);

/**
 * Succeeds only if the signature verifies. `issuer_key` is empty unless the key is implicit.
 */
wayseal_status wayseal_ecdsa_verify(int32_t curve,
                                    struct wayseal_bytes issuer_key,
                                    const struct wayseal_check *check);

/**
 * Sets each of `count` results as `wayseal_ecdsa_verify` would, faster. It succeeds only if all
 * signatures verify. After any error but `WAYSEAL_STATUS_BAD_SIGNATURE`, no result is set.
 */
wayseal_status wayseal_ecdsa_verify_batch(const struct wayseal_random *random,
                                          wayseal_status *results,
                                          int32_t curve,
                                          struct wayseal_bytes issuer_key,
                                          const struct wayseal_check *checks,
                                          size_t count);

/**
 * The 32 bytes that tie a key to a certificate of any format, by the rule of IEEE 1609.2.
 */
wayseal_status wayseal_ecqv_hash(struct wayseal_buffer *hash,
                                 struct wayseal_bytes to_be_signed,
                                 struct wayseal_bytes issuer_certificate);

/**
 * The same hash, from a whole IEEE 1609.2 certificate and its issuer's.
 */
wayseal_status wayseal_certificate_hash(struct wayseal_buffer *hash,
                                        struct wayseal_bytes certificate,
                                        struct wayseal_bytes issuer_certificate);

/**
 * The public key of an explicit IEEE 1609.2 certificate, or the reconstruction value of an
 * implicit one. Nothing is verified.
 */
wayseal_status wayseal_certificate_point(struct wayseal_buffer *point,
                                         struct wayseal_bytes certificate);

/**
 * Answers a request. `certify` makes the certificate that holds the reconstruction value, and
 * writes the 32 bytes of its hash; its last call counts. **A generator that repeats reveals the
 * issuer's key.**
 */
wayseal_status wayseal_ecqv_issue(const struct wayseal_random *random,
                                  struct wayseal_buffer *contribution,
                                  int32_t curve,
                                  struct wayseal_bytes issuer_secret,
                                  struct wayseal_bytes request,
                                  void (*certify)(void *context,
                                                  uint8_t *hash,
                                                  struct wayseal_bytes reconstruction),
                                  void *context);

/**
 * The public key of an implicit certificate. Any point yields one: the certificate is genuine
 * only once a signature under that key verifies.
 */
wayseal_status wayseal_ecqv_extract(struct wayseal_buffer *public_key,
                                    int32_t curve,
                                    struct wayseal_bytes issuer_key,
                                    struct wayseal_bytes reconstruction,
                                    struct wayseal_bytes certificate_hash);

/**
 * The requester's secret key, if it is the one that others will extract from the certificate.
 */
wayseal_status wayseal_ecqv_validate(struct wayseal_buffer *secret_key,
                                     int32_t curve,
                                     struct wayseal_bytes issuer_key,
                                     const struct wayseal_response *response);

/**
 * Validates `count` responses together, and writes their secret keys one after another. If one
 * is bad, no key is left in the buffer, and `wayseal_ecqv_validate` tells which it is.
 */
wayseal_status wayseal_ecqv_validate_batch(const struct wayseal_random *random,
                                           struct wayseal_buffer *secret_keys,
                                           int32_t curve,
                                           struct wayseal_bytes issuer_key,
                                           const struct wayseal_response *responses,
                                           size_t count);

/**
 * Makes a key pair. An ECQV request is such a public key.
 */
wayseal_status wayseal_key_generate(const struct wayseal_random *random,
                                    struct wayseal_buffer *secret_key,
                                    struct wayseal_buffer *public_key,
                                    int32_t curve);

/**
 * Computes the public key of a secret one.
 */
wayseal_status wayseal_key_public(struct wayseal_buffer *public_key,
                                  int32_t curve,
                                  struct wayseal_bytes secret_key);

/**
 * Verifies a frame, and only then raises `last_counter`. Keep one for each bus and ID, from 0 and
 * across resets. It needs the feature `pairing`.
 */
wayseal_status wayseal_can_verify(uint64_t *last_counter, const struct wayseal_can_frame *frame);

/**
 * Verifies an update and gives its version. Store `pin` afterwards whatever the result, since it
 * may have moved to a newer epoch. It needs the feature `pairing`.
 */
wayseal_status wayseal_update_verify(struct wayseal_pin *pin,
                                     uint64_t *version,
                                     const struct wayseal_update *update);

/**
 * The operating system's generator, for `wayseal_random.fill`. Bare-metal builds lack it.
 */
int wayseal_system_random(void *_context, uint8_t *out, size_t len);

/**
 * Room for 1,000 senders at once, in about 24 MiB.
 */
struct wayseal_capacity wayseal_capacity_host(void);

/**
 * Room for 24 senders at once, in about 64 KiB.
 */
struct wayseal_capacity wayseal_capacity_controller(void);

/**
 * The bytes of memory that a receiver needs, at any alignment. `SIZE_MAX` if that overflows.
 */
size_t wayseal_receiver_size(struct wayseal_capacity capacity);

/**
 * Makes a receiver with the default policy and no trust anchors. `memory` is its alone, and must
 * stay in place, for as long as it is used.
 */
wayseal_status wayseal_receiver_init(const struct wayseal_random *random,
                                     struct wayseal_receiver **receiver,
                                     void *memory,
                                     size_t memory_len,
                                     struct wayseal_capacity capacity);

/**
 * Sets the default policy, changed by `count` rules. If `strict`, every warning rejects.
 */
wayseal_status wayseal_receiver_set_policy(struct wayseal_receiver *receiver,
                                           bool strict,
                                           const struct wayseal_rule *rules,
                                           size_t count);

/**
 * Trusts a certificate, and the chains below it. The bytes are copied.
 */
wayseal_status wayseal_receiver_add_anchor(struct wayseal_receiver *receiver,
                                           struct wayseal_bytes certificate);

/**
 * Makes a certificate known, in any order. It is trusted only if it chains to an anchor.
 */
wayseal_status wayseal_receiver_add_certificate(struct wayseal_receiver *receiver,
                                                struct wayseal_bytes certificate);

/**
 * Loads a file of signed revocation lists. Add the chains of their signers first. When room is
 * short the oldest lists are dropped, and no message that one may cover is valid. The result is
 * `WAYSEAL_STATUS_STORE_FULL` if that includes present traffic.
 */
wayseal_status wayseal_receiver_add_crl(struct wayseal_receiver *receiver,
                                        struct wayseal_bytes crl);

/**
 * Loads an ETSI trust list, whose signer must be an anchor.
 */
wayseal_status wayseal_receiver_add_trust_list(struct wayseal_receiver *receiver,
                                               struct wayseal_bytes list);

/**
 * Writes a report for each of `count` messages. **Success says only that:** read each verdict.
 * The verdicts do not depend on `count`, but on a host 64 messages a call are several times faster.
 */
wayseal_status wayseal_receiver_verify(struct wayseal_receiver *receiver,
                                       struct wayseal_report *reports,
                                       const struct wayseal_message *messages,
                                       size_t count);

/**
 * The same for messages that came in WSMP frames, with the PSID of each frame's header. A message
 * that was signed for another PSID is not permitted.
 */
wayseal_status wayseal_receiver_verify_wsmp(struct wayseal_receiver *receiver,
                                            struct wayseal_report *reports,
                                            const struct wayseal_message *messages,
                                            const uint32_t *psids,
                                            size_t count);

/**
 * The static name of a `wayseal_verdict`, such as "bad_signature". It is never null.
 */
const char *wayseal_verdict_name(int32_t verdict);

/**
 * Says why the message is not valid, with the values that were compared. `len` counts the NUL.
 */
wayseal_status wayseal_report_reason(const struct wayseal_report *report,
                                     struct wayseal_buffer *text);

/**
 * The names of the warnings, with a space between them. `len` counts the NUL.
 */
wayseal_status wayseal_report_warnings(const struct wayseal_report *report,
                                       struct wayseal_buffer *text);

/**
 * The permissions, of at most 255 bytes, by which the application must judge the payload of a
 * valid message other than a CAM or a DENM. For a message that is not valid it is an error.
 */
wayseal_status wayseal_report_ssp(const struct wayseal_report *report,
                                  wayseal_ssp *form,
                                  struct wayseal_buffer *ssp);

/**
 * What a valid message signs, and its bytes. For any other message it is an error.
 */
wayseal_status wayseal_report_content(const struct wayseal_report *report,
                                      wayseal_content *kind,
                                      struct wayseal_bytes *content);

/**
 * The bytes of memory that a sender needs, at any alignment.
 */
size_t wayseal_sender_size(size_t credential_count, size_t authority_count);

/**
 * Makes a sender. `authorities` are the certificates that it sends to a neighbour who asks.
 * `memory` and the bytes of all certificates must stay in place for as long as it is used.
 */
wayseal_status wayseal_sender_init(struct wayseal_sender **sender,
                                   void *memory,
                                   size_t memory_len,
                                   const struct wayseal_credential *credentials,
                                   size_t credential_count,
                                   const struct wayseal_bytes *authorities,
                                   size_t authority_count);

/**
 * Overwrites the sender's memory with zeros. It must not be used again.
 */
wayseal_status wayseal_sender_wipe(struct wayseal_sender *sender);

/**
 * Writes the HashedId8 of the pseudonym that signs the next message. Ask before building each
 * payload: when it changes, so must the payload's temporary ID and every other identifier.
 */
wayseal_status wayseal_sender_pseudonym(struct wayseal_sender *sender,
                                        const struct wayseal_random *random,
                                        struct wayseal_buffer *signer,
                                        uint32_t psid,
                                        int64_t now);

/**
 * Writes a signed SPDU, and the HashedId8 of the pseudonym that signed it. `signer` may be null.
 */
wayseal_status wayseal_sender_sign(struct wayseal_sender *sender,
                                   const struct wayseal_random *random,
                                   struct wayseal_buffer *spdu,
                                   struct wayseal_buffer *signer,
                                   const struct wayseal_outgoing *message);

/**
 * Takes note of a received message, so that the next CAMs ask for and answer with certificates.
 */
wayseal_status wayseal_sender_observe(struct wayseal_sender *sender,
                                      const struct wayseal_report *report);

/**
 * Has the next messages expire this long after they are generated. With 0, as at first, they have
 * no expiry time. The profiles of BSMs, CAMs and DENMs have none.
 */
wayseal_status wayseal_sender_set_expiry(struct wayseal_sender *sender, uint32_t seconds);

/**
 * Sets how long a pseudonym is used: 300 seconds at first. With 0 it changes only on request.
 */
wayseal_status wayseal_sender_set_pseudonym_seconds(struct wayseal_sender *sender,
                                                    uint32_t seconds);

/**
 * Changes pseudonym at the next message, if another is current.
 */
wayseal_status wayseal_sender_change_pseudonym(struct wayseal_sender *sender);

/**
 * A static description of a `wayseal_status`. It is never null.
 */
const char *wayseal_status_string(int32_t status);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* WAYSEAL_H */
