// What the code in lanes/, which is built once per instruction set, is given and offers.
#pragma once

#include "random/inverter.h"
#include "tree/plain.h"
#include "tree/plan.h"
#include "tree/power_sums.h"

// Neighbouring blocks of rows, and all that is needed to evaluate them on one thread.
typedef struct Batch {
  const Plan *plan;
  size_t first_row, block_count;
  double *areas[AREA_COUNT];      // each at the batch's first block
  size_t block_sizes[AREA_COUNT]; // 0 where all blocks use the same memory
  const double *const *shared;    // by node id: the values that all rows share
  Inverter *const *inverters;
  const SeedRows *rows;
  const SortedDraws *sorted;
  double *lane_room;
  Operand *lane_operands;
  const Control *control;
} Batch;

// The address of a node's first element in one block of the batch.
static inline double *batch_address(const Batch *batch, size_t block, const Node *node) {
  Place place = batch->plan->places[node->id];
  return batch->areas[place.area] + block * batch->block_sizes[place.area] + place.offset;
}

// From a node's place in one block to its place in the next.
static inline size_t batch_block_size(const Batch *batch, const Node *node) {
  return batch->block_sizes[batch->plan->places[node->id].area];
}

// Where a batch's results go: the elements of `nodes`, in order, each to a column of `out`.
typedef struct Delivery {
  const Node *const *nodes;
  size_t count;
  const Node *guard; // checked but not written; may be NULL
  bool allow_infinite;
  double *out;
  size_t stride;
} Delivery;

typedef struct Executor {
  size_t lanes;
  void (*broadcast)(const double *values, size_t length, double *out);
  void (*run)(const Batch *batch);                               // stops early if interrupted
  bool (*deliver)(const Batch *batch, const Delivery *delivery); // false if a value is faulty
} Executor;

extern const Executor executor_baseline, executor_avx2, executor_avx512;
