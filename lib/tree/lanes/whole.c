// Operations on whole vectors. The common ones work on all lanes at once, and any other runs its
// plain kernel on one lane after another.
#include "tree/lanes/vector.h"

// Up to here, comparing all pairs in all lanes beats sorting each lane.
enum { LONGEST_RANKED_BY_PAIRS = 600 };

// An argument, which is in lanes unless all rows share it.
typedef struct Input {
  const double *data;
  bool shared;
} Input;

typedef struct Work {
  const Node *node;
  const Batch *batch;
  size_t block;
  Vector *out;
} Work;

INLINE Input input(const Work *work, size_t k) {
  const Node *argument = work->node->arguments[k];
  if (node_is_shared(argument)) return (Input){work->batch->shared[argument->id], true};
  return (Input){batch_address(work->batch, work->block, argument), false};
}

INLINE Vector element(Input x, size_t i) {
  return x.shared ? vector_splat(x.data[i]) : vector_load(x.data + i * LANES);
}

static void run_each_lane(const Work *work) {
  const Node *node = work->node;
  const Batch *batch = work->batch;
  for (size_t lane = 0; lane < LANES; lane++) {
    double *room = batch->lane_room;
    for (size_t k = 0; k < node->argument_count; k++) {
      Input x = input(work, k);
      size_t length = node->arguments[k]->length;
      batch->lane_operands[k] = (Operand){x.shared ? x.data : room, length};
      for (size_t i = 0; !x.shared && i < length; i++) *room++ = x.data[i * LANES + lane];
    }
    Call call = {batch->lane_operands, node->argument_count, &node->detail, room,
                 node->length,         room + node->length,  batch->control};
    if (node->op == OP_POWER_SUMS)
      power_sums_run(batch->sorted, batch->first_row + work->block * LANES + lane, &call);
    else
      op_info(node->op)->kernel(&call);
    for (size_t i = 0; i < node->length; i++) ((double *)work->out)[i * LANES + lane] = room[i];
  }
}

// The parts are mostly single numbers, so each goes through all the blocks in one loop.
static void concatenate(const Node *node, const Batch *batch) {
  double *out = batch_address(batch, 0, node);
  size_t out_step = batch_block_size(batch, node);
  size_t blocks = batch->block_count;
  for (size_t k = 0; k < node->argument_count; k++) {
    Input part = input(&(Work){.node = node, .batch = batch}, k);
    size_t part_step = part.shared ? 0 : batch_block_size(batch, node->arguments[k]);
    for (size_t i = 0, length = node->arguments[k]->length; i < length; i++, out += LANES)
      for (size_t block = 0; block < blocks; block++)
        vector_store(out + block * out_step,
                     element((Input){part.data + block * part_step, part.shared}, i));
  }
}

static void gather(const Work *work) {
  Input x = input(work, 0);
  Input positions = input(work, 1);
  for (size_t i = 0; i < work->node->length; i++) {
    if (positions.shared && !isnan(positions.data[i])) {
      work->out[i] = element(x, (size_t)(ptrdiff_t)positions.data[i]);
      continue;
    }
    Vector at = element(positions, i);
    double *out = (double *)&work->out[i];
    for (size_t lane = 0; lane < LANES; lane++) {
      size_t position = isnan(at[lane]) ? 0 : (size_t)(ptrdiff_t)at[lane];
      out[lane] = isnan(at[lane]) ? NAN : x.data[x.shared ? position : position * LANES + lane];
    }
  }
}

static void accumulate(const Work *work) {
  Input x = input(work, 0);
  Vector total = {0};
  for (size_t i = 0; i < work->node->length; i++) work->out[i] = total += element(x, i);
}

static void multiply_matrices(const Work *work) {
  Input left = input(work, 0);
  Input right = input(work, 1);
  size_t inner = work->node->detail.size;
  size_t columns = work->node->arguments[1]->length / inner;
  for (size_t i = 0; i * columns < work->node->length; i++)
    for (size_t j = 0; j < columns; j++) {
      Vector total = {0};
      for (size_t k = 0; k < inner; k++)
        total += element(left, i * inner + k) * element(right, k * columns + j);
      work->out[i * columns + j] = total;
    }
}

// A lane that has NaN anywhere in the argument has no order, so all of its result is NaN.
static void spoil_unordered_lanes(const Work *work) {
  Input x = input(work, 0);
  Mask unordered = {0};
  for (size_t i = 0; i < work->node->length; i++) unordered |= vector_is_nan(element(x, i));
  if (!mask_any(unordered)) return;
  for (size_t i = 0; i < work->node->length; i++)
    work->out[i] = vector_blend(unordered, vector_splat(NAN), work->out[i]);
}

// Batcher's merge exchange (Knuth, volume 3, algorithm 5.2.2M), whose comparisons do not depend on
// the data, so that all lanes sort at once.
static void sort(const Work *work) {
  size_t n = work->node->length;
  Vector *x = work->out;
  Input unsorted = input(work, 0);
  for (size_t i = 0; i < n; i++) x[i] = element(unsorted, i);
  size_t top = 1;
  while (2 * top < n) top *= 2;
  for (size_t p = top; p > 0 && !control_stopped(work->batch->control); p /= 2)
    for (size_t q = 2 * top, distance = p, first = 0; q > p; q /= 2, distance = q - p, first = p)
      for (size_t run = first; run + distance < n; run += 2 * p)
        for (size_t i = run; i < size_min(run + p, n - distance); i++) {
          Vector low = vector_least(x[i], x[i + distance]);
          x[i + distance] = vector_greatest(x[i + distance], x[i]);
          x[i] = low;
        }
  spoil_unordered_lanes(work);
}

// Twice the mean place is 1 + the number below + the number at or below. A true mask is -1.
static void rank(const Work *work) {
  const Vector *x = (const Vector *)input(work, 0).data;
  for (size_t i = 0; i < work->node->length; i++) {
    Mask below = {0};
    Mask at_or_below = {0};
    for (size_t j = 0; j < work->node->length; j++) {
      below -= x[j] < x[i];
      at_or_below -= x[j] <= x[i];
    }
    work->out[i] = __builtin_convertvector(below + at_or_below + 1, Vector) / 2;
  }
  spoil_unordered_lanes(work);
}

typedef void BlockKernel(const Work *work);

static BlockKernel *kernel_for(const Node *node) {
  switch (node->op) {
  case OP_GATHER: return gather;
  case OP_CUMSUM: return accumulate;
  case OP_MATRIX_PRODUCT: return multiply_matrices;
  case OP_SORT: return sort;
  case OP_RANK: return node->length <= LONGEST_RANKED_BY_PAIRS * LANES / 8 ? rank : run_each_lane;
  default: return run_each_lane;
  }
}

void PER_SET(run_whole)(const Node *node, const Batch *batch) {
  if (node->op == OP_CONCAT) {
    concatenate(node, batch);
    return;
  }
  BlockKernel *kernel = kernel_for(node);
  for (size_t block = 0; block < batch->block_count; block++)
    kernel(&(Work){node, batch, block, (Vector *)batch_address(batch, block, node)});
}
