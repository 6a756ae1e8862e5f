// Loops over the members of a cloud, eight at a time. Sums run in the same order on every
// instruction set, so they have the same bits.
#pragma once

#include <stdint.h>

#include "base/arena.h"
#include "base/memory.h"
#include "base/vectorised.h"

enum { LANES = 8 };

typedef double Lanes __attribute__((vector_size(LANES * sizeof(double)), may_alias));
typedef int64_t LaneBits __attribute__((vector_size(LANES * sizeof(double)), may_alias));

#define LANES_ABS(x) ((Lanes)((LaneBits)(x)&INT64_MAX))
#define LANES_POSITIVE_PART(x) (((x) + LANES_ABS(x)) * 0.5)
#define LANES_SUM(x)                                                                               \
  ((((x)[0] + (x)[4]) + ((x)[2] + (x)[6])) + (((x)[1] + (x)[5]) + ((x)[3] + (x)[7])))

// Zeroed room for `count` numbers that may be read as Lanes.
static inline double *lanes_array(Arena *arena, size_t count, Error *error) {
  char *room = arena_array(arena, count + LANES, sizeof(double), error);
  return room ? (double *)(room + (-(uintptr_t)room & (sizeof(Lanes) - 1))) : NULL;
}

// The lengths below are multiples of LANES.
double lanes_sum(const double *values, size_t length);
void lanes_add_constant(double *values, double constant, size_t length);
double lanes_dot(const double *a, const double *b, size_t length);
void lanes_add_multiple(double *sum, double factor, const double *term, size_t length);
