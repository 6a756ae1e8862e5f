// 64-bit hashes, for checksums and for telling whether two things are the same.
#pragma once

#include <stdint.h>

#include "base/table.h"

// Each gives the digest of what `digest` stood for, followed by one more item. Start from 0.
uint64_t digest_bytes(uint64_t digest, const void *bytes, size_t length);
uint64_t digest_word(uint64_t digest, uint64_t word);
uint64_t digest_string(uint64_t digest, const char *text);

// Of a row's names and values, whatever the order of the columns. All NaNs are one value, and so
// are 0 and -0.
uint64_t digest_row(const Table *table, size_t row);
