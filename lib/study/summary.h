// Means and their standard errors, by group.
#pragma once

#include "base/arena.h"
#include "base/table.h"

// Gives a row per distinct value of the columns `by`, in order of first appearance: those columns,
// then each other column of numbers as its mean and as `NAME_se`. Other strings are left out.
bool summary_by(const Table *runs, const size_t *by, size_t by_count, Arena *arena, Table *summary,
                Error *error);
