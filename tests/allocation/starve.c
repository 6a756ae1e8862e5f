// Usage: starve RUNS SCRIPT... Makes the k-th allocation of each script fail, for about RUNS values
// of k. A run must then report the lack of memory, or else print and end as it usually does. Under
// AddressSanitizer, a leak fails the test too.
#include <stdio.h>
#include <string.h>

#include "interp/session.h"
#include "ration.h"
#include "study/digest.h"

static atomic_size_t requests;
static size_t first_refused, last_refused;

bool ration_allows(size_t bytes) {
  (void)bytes;
  size_t request = ++requests;
  return request < first_refused || request > last_refused;
}

typedef struct Ending {
  uint64_t output; // its digest
  Error error;
} Ending;

static bool take_output(void *digest, const char *bytes, size_t length, Error *error) {
  (void)error;
  for (size_t i = 0; i < length; i++)
    *(uint64_t *)digest = digest_word(*(uint64_t *)digest, bytes[i]);
  return true;
}

static Ending run(const char *path, size_t first, size_t last) {
  Ending ending = {0};
  requests = 0;
  first_refused = first;
  last_refused = last;
  SessionOptions options = {.output = {take_output, &ending.output}, .seeded = true, .seed = 1};
  Session *session = session_create(&options, &ending.error);
  if (!session) return ending;
  if (!session_run_file(session, path, true)) ending.error = session->main.error;
  session_free(session);
  return ending;
}

static bool ends_well(const char *path, const Ending *usual, size_t first, size_t last) {
  Ending ending = run(path, first, last);
  if (strstr(ending.error.message, "out of memory") ||
      (ending.output == usual->output && ending.error.kind == usual->error.kind))
    return true;
  printf("FAIL %s, without allocation %zu%s: \"%s\"\n", path, first, last > first ? " onward" : "",
         ending.error.message);
  return false;
}

// A script may end in an error of its own only if its name says so.
static bool starve(const char *path, size_t runs) {
  Ending usual = run(path, 0, 0);
  size_t total = requests;
  if ((usual.error.kind != ERROR_NONE) != (strstr(strrchr(path, '/'), "error") != NULL)) {
    printf("FAIL %s, with all the memory that it wants: \"%s\"\n", path, usual.error.message);
    return false;
  }
  bool ok = true;
  size_t step = size_ceil_div(total, runs);
  for (size_t k = 1; k <= total; k += step) {
    ok &= ends_well(path, &usual, k, k);
    ok &= ends_well(path, &usual, k, SIZE_MAX);
  }
  printf("allocation: %s starved at %zu of %zu places\n", strrchr(path, '/') + 1,
         size_ceil_div(total, step), total);
  return ok;
}

int main(int count, char **arguments) {
  if (count < 3) return 2;
  bool ok = true;
  for (int i = 2; i < count; i++) ok &= starve(arguments[i], strtoul(arguments[1], NULL, 10));
  first_refused = last_refused = 0; // under `make coverage`, exiting allocates too
  return !ok;
}
