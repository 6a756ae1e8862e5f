// The sorted samples behind OP_POWER_SUMS: one per huge draw and seed row.
#pragma once

#include "random/sorted.h"
#include "tree/graph.h"
#include "tree/rows.h"

typedef struct SortedDraw {
  Detail draw;
  size_t degree;
  SortedSample **samples; // by row
} SortedDraw;

typedef struct SortedDraws {
  LIST(SortedDraw) draws;
  size_t row_count;
} SortedDraws;

// Makes the samples that the needed nodes read. Zero-initialise first, and free even on failure.
bool power_sums_create(SortedDraws *sorted, const Graph *graph, const bool *needed,
                       const SeedRows *rows, const Control *control, Error *error);
void power_sums_free(SortedDraws *sorted);

// The kernel of an OP_POWER_SUMS node, for one row.
void power_sums_run(const SortedDraws *sorted, size_t row, const Call *call);

// The same, with a sample that is made for this call only.
bool power_sums_run_alone(const Node *node, const SeedRows *rows, size_t row, const Call *call,
                          Error *error);
