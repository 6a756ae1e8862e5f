// The threads that run replicates. Each trades a report on its last range of rows for a new range,
// until there is none.
#pragma once

#include "study/design.h"

// A worker asks for as many rows as it can run in this time: long enough that a trade costs next
// to nothing, and short enough that a killed run loses next to nothing. If the rows turn out dearer
// than the last ones, it stops after twice this time and hands the rest back.
#define RANGE_SECONDS 0.02

typedef struct Range {
  size_t first, count;
} Range;

typedef struct Report {
  Range range;        // what the worker was given; empty in its first report
  size_t done;        // how many of those it finished, from the first on
  Wire batches;       // their outcomes
  double seconds;     // that they took
  size_t wanted;      // how many it would like next
  const Error *error; // why the row after the finished ones failed; else NULL
  Wire printed;       // by that row, before it failed
} Report;

// Where a rank's workers get their ranges.
typedef struct Desk {
  void *context;
  // Waits until there is work, or gives an empty range once the experiment is over.
  Range (*trade)(void *context, int thread, const Report *report);
} Desk;

// Returns when every thread has been given an empty range.
void workers_run(const Design *design, StreamKey key, const Control *control, Desk desk);
