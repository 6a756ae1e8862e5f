// What the tests of lib/random share.
#pragma once

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "base/memory.h"
#include "random/family.h"

typedef struct Law {
  const char *name;
  double at[FAMILY_MAX_PARAMETERS];
} Law;

// Every family, at ordinary and extreme parameters.
extern const Law LAWS[];
extern const size_t LAW_COUNT;

const Family *family_named(const char *name);

Stream seeded_stream(uint64_t seed);

// Fails the test if the Kolmogorov-Smirnov test rejects the law at level 1e-5. Sorts the values.
void assert_follows(Law law, double *values, size_t count);

// Fails the test unless the two are equal, or within `tolerance` times the expected value's size.
void assert_relatively_near(Law law, double value, double expected, double tolerance);
