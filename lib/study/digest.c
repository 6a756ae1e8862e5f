#include "study/digest.h"

#include <endian.h>
#include <math.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t digest_bytes(uint64_t digest, const void *bytes, size_t length) {
  return XXH3_64bits_withSeed(bytes, length, digest);
}

uint64_t digest_word(uint64_t digest, uint64_t word) {
  uint64_t pair[] = {htole64(digest), htole64(word)};
  return digest_bytes(0, pair, sizeof pair);
}

uint64_t digest_string(uint64_t digest, const char *text) {
  return digest_word(digest, digest_bytes(0, text, strlen(text)));
}

static uint64_t digest_cell(const Column *column, size_t row) {
  uint64_t name = digest_string(0, column->name);
  if (column->strings) return digest_string(name, column->strings[row]);
  double number = isnan(column->numbers[row]) ? NAN : column->numbers[row] + 0.0;
  uint64_t bits = 0;
  memcpy(&bits, &number, sizeof bits);
  return digest_word(name, bits);
}

uint64_t digest_row(const Table *table, size_t row) {
  uint64_t sum = 0;
  for (size_t j = 0; j < table->column_count; j++) sum += digest_cell(&table->columns[j], row);
  return sum;
}
