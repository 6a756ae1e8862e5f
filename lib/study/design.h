// Which replicates an experiment has. Replicate r of setting s is row s * reps + r of its table.
#pragma once

#include "base/arena.h"
#include "study/trial.h"

enum { DESIGN_MAX_ROWS = 100000000, DESIGN_MAX_CELLS = 500000000 };

typedef struct Design {
  const Trial *trial;
  Table settings;
  size_t reps, rows;
  // A setting's digest keys its streams and its batches. It comes from the setting's values, not
  // from its place, so other settings can come and go without changing its results. Equal rows
  // get different digests.
  uint64_t *digests;
  struct DesignSlot *by_digest;
} Design;

// Fails if a table of this size is past the limits.
bool design_check_size(double rows, size_t columns, Error *error);

// All combinations of the factors, which are tables of one column. The last varies fastest.
bool design_cross(const Table *factors, size_t count, Arena *arena, Table *settings, Error *error);

bool design_create(const Trial *trial, const Table *settings, size_t reps, Arena *arena,
                   Design *design, Error *error);

// The setting with this digest, or the number of settings if there is none.
size_t design_find(const Design *design, uint64_t digest);

// Adds a note that names the row's replicate and setting, and returns false.
bool design_blame(const Design *design, size_t row, Error *error);

// A copy of a column in which each of the first `length` values comes `each` times in a row, over
// and over, until there are `rows`.
bool design_repeat(const Column *column, size_t length, size_t each, size_t rows, Arena *arena,
                   Column *out, Error *error);
