// Guesses at what a user meant by a name that does not exist.
#pragma once

#include <stddef.h>

// Start from `{.wanted = name}`, offer each name that exists, then read `best`.
typedef struct NearMiss {
  const char *wanted;
  const char *best; // NULL while nothing offered is close enough; the first wins a tie
  size_t distance;
} NearMiss;

void near_miss_offer(NearMiss *search, const char *candidate);

// A line of help for a name from R, such as `rnorm`, `c` or `TRUE`; else NULL.
const char *spelling_of_r_name(const char *name);
