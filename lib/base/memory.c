#include "base/memory.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

// Linux grants more than it has, and kills the program later. A request up to this size is taken on
// trust, which saves asking the system.
static const size_t TRUSTED_REQUEST = (size_t)64 << 20;

size_t memory_limit(void) {
  return (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE) / 2;
}

static bool is_plausible(size_t count, size_t size) {
  size_t bytes = 0;
  return !__builtin_mul_overflow(count, size, &bytes) &&
         (bytes <= TRUSTED_REQUEST || bytes <= memory_limit());
}

bool memory_exhausted(size_t count, size_t size, Error *error) {
  double mebibytes = (double)count * (double)size / (1024 * 1024);
  if (is_plausible(count, size))
    error_set(error, "out of memory: could not get %.0f MiB more", ceil(mebibytes));
  else
    error_set(error, "out of memory: %.0f MiB are past the limit of half this machine's memory",
              mebibytes);
  return error_help(error, "make the data, R or the number of threads smaller");
}

static void *checked(void *memory, size_t count, size_t size, Error *error) {
  if (!memory) memory_exhausted(count, size, error);
  return memory;
}

void *memory_zeroed(size_t count, size_t size, Error *error) {
  void *memory = is_plausible(count, size) ? calloc(size_max(count * size, 1), 1) : NULL;
  return checked(memory, count, size, error);
}

void *memory_raw(size_t count, size_t size, Error *error) {
  void *memory = is_plausible(count, size) ? malloc(size_max(count * size, 1)) : NULL;
  return checked(memory, count, size, error);
}

void *memory_aligned(size_t count, size_t size, Error *error) {
  size_t bytes = size_round_up(size_max(count * size, 1), MEMORY_ALIGNMENT);
  void *memory = is_plausible(count, size) ? aligned_alloc(MEMORY_ALIGNMENT, bytes) : NULL;
  return checked(memory, count, size, error);
}

bool memory_reserve(void *items_address, size_t *capacity, size_t needed, size_t size,
                    Error *error) {
  if (needed <= *capacity) return true;
  size_t grown = size_max(needed, size_max(8, 2 * *capacity));
  void *items = NULL;
  memcpy(&items, items_address, sizeof items);
  items = is_plausible(grown, size) ? realloc(items, grown * size) : NULL;
  if (!items) return memory_exhausted(grown, size, error);
  memcpy(items_address, &items, sizeof items);
  *capacity = grown;
  return true;
}
