// The sorted samples behind OP_POWER_SUMS: one per huge draw and seed row.
#pragma once

#include "random/sorted.h"
#include "tree/graph.h"
#include "tree/rows.h"

typedef struct Summary {
  Detail draw;
  size_t degree;
  SortedSample **samples; // by row
} Summary;

typedef struct Summaries {
  LIST(Summary) draws;
  size_t row_count;
} Summaries;

// Makes the samples that the needed nodes read. Zero-initialise first, and free even on failure.
bool summaries_create(Summaries *summaries, const Graph *graph, const bool *needed,
                      const SeedRows *rows, const Control *control, Error *error);
void summaries_free(Summaries *summaries);

// The kernel of an OP_POWER_SUMS node, for one row.
void summary_run(const Summaries *summaries, size_t row, const Call *call);

// The same, with a sample that is made for this call only.
bool summary_run_alone(const Node *node, const SeedRows *rows, size_t row, const Call *call,
                       Error *error);
