/* What the tests share. They run on the host and on a board. */
#include <string.h>
#include <wayseal.h>

void fail(const char *what);
void test_primitives(void);
void test_pairing(void);
void test_station(void);
wayseal_bytes field(void);
int64_t number(void);
extern const uint8_t *provisioning;
extern const bool has_all_curves;
extern const wayseal_random generator, broken_generator;

#define TEXT(it) #it
#define LINE(line) TEXT(line)
#define CHECK(fact) ((fact) ? (void)0 : fail(__FILE__ ":" LINE(__LINE__) "\n"))
#define GIVES(status, call) CHECK((call) == WAYSEAL_STATUS_##status)
#define OK(call) GIVES(OK, call)
#define IN(array) ((wayseal_bytes){array, sizeof(array)})
#define OUT(array) (&(wayseal_buffer){array, sizeof(array), 0})
#define NOTHING ((wayseal_bytes){NULL, 0})
#define P256 WAYSEAL_CURVE_NIST_P256
