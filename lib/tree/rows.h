// Where seed rows come from: a stream's key, or a matrix that the user brings.
#pragma once

#include "random/seeds.h"

typedef struct SeedRows {
  size_t count;
  StreamKey key;
  const double *matrix; // NULL to draw from the key
  size_t row_stride, column_stride;
} SeedRows;

// As `seeds_fill`. Rows past the last repeat it, so that spare lanes never fail on their own.
void seed_rows_read(const SeedRows *rows, SeedLaw law, SeedBlock block, double *out);

static inline const char *seed_law_name(SeedLaw law) {
  static const char *const names[] = {"uniform", "normal", "laplace", "exponential"};
  return names[law];
}
