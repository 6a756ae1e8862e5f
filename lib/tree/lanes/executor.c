// Runs a plan's steps on a batch, and hands over the results.
#include <string.h>

#include "tree/lanes/vector.h"

static void run_steps(const Step *step, const Batch *batch);

static void run_tile(Tile *tile) {
  const Batch *batch = tile->batch;
  for (Area area = AREA_SHARED; area <= AREA_SCRATCH; area++) {
    double *block = batch->areas[area] + tile->block * batch->block_sizes[area];
    tile->bases[base_of(area, false)] = block;
    tile->bases[base_of(area, true)] = block + tile->element * LANES;
  }
  const Pass *end = tile->sweep->passes + tile->sweep->count;
  for (const Pass *pass = tile->sweep->passes; pass < end; pass++)
    (pass->node ? PER_SET(run_alone) : PER_SET(run_chain))(pass, tile);
}

static void run_sweep(const Sweep *sweep, const Batch *batch) {
  Vector units[UNIT_COUNT] = {[UNIT_ONE] = vector_splat(1),
                              [UNIT_MINUS_ONE] = vector_splat(-1),
                              [UNIT_MINUS_ZERO] = vector_splat(-0.0)};
  Tile tile;
  tile.sweep = sweep;
  tile.batch = batch;
  tile.bases[base_of(AREA_TILE, false)] = batch->areas[AREA_TILE];
  tile.bases[base_of(AREA_UNITS, false)] = (double *)units;
  size_t blocks_at_once = sweep->across_blocks ? sweep->tile_length : 1;
  size_t elements_at_once = sweep->across_blocks ? 1 : sweep->tile_length;
  for (tile.block = 0; tile.block < batch->block_count; tile.block += blocks_at_once)
    for (tile.element = 0; tile.element < sweep->length; tile.element += elements_at_once) {
      size_t left =
          sweep->across_blocks ? batch->block_count - tile.block : sweep->length - tile.element;
      tile.length = size_min(sweep->tile_length, left);
      if (tile.element > 0 && control_stopped(batch->control)) return;
      run_tile(&tile);
    }
}

static Vector *vectors(const Batch *batch, size_t block, const Node *node) {
  return (Vector *)batch_address(batch, block, node);
}

static Mask is_live(Vector condition) { return (condition != 0) & ~vector_is_nan(condition); }

static bool any_lane_is_live(const Node *loop, const Batch *batch) {
  Mask live = {0};
  for (size_t block = 0; block < batch->block_count; block++)
    live |= is_live(*vectors(batch, block, loop->arguments[1]));
  return mask_any(live);
}

// A lane that has finished keeps its state, so its result never depends on its neighbours.
static void advance_live_lanes(const Node *loop, const Batch *batch, size_t block) {
  Vector *state = vectors(batch, block, loop->arguments[1]);
  const Vector *next = vectors(batch, block, loop->arguments[2]);
  Mask live = is_live(state[0]);
  for (size_t i = 0; i < loop->length; i++) state[i] = vector_blend(live, next[i], state[i]);
}

static void finish_loop(const Node *loop, const Batch *batch, size_t block) {
  const Vector *state = vectors(batch, block, loop->arguments[1]);
  Vector *result = vectors(batch, block, loop);
  for (size_t i = 0; i < loop->length; i++)
    result[i] = vector_blend(state[0] == 0, state[i], vector_splat(NAN));
}

static void run_loop(const Step *step, const Batch *batch) {
  const Node *loop = step->node;
  for (size_t block = 0; block < batch->block_count; block++)
    memcpy(vectors(batch, block, loop->arguments[1]), vectors(batch, block, loop->arguments[0]),
           loop->length * sizeof(Vector));
  for (size_t i = 0; i < LOOP_MAX_ITERATIONS && any_lane_is_live(loop, batch); i++) {
    run_steps(step->body, batch);
    if (control_stopped(batch->control)) return;
    for (size_t block = 0; block < batch->block_count; block++)
      advance_live_lanes(loop, batch, block);
  }
  for (size_t block = 0; block < batch->block_count; block++) finish_loop(loop, batch, block);
}

// An interrupted step leaves rubbish, which no later step may read as positions.
static void run_steps(const Step *step, const Batch *batch) {
  for (; step && !control_stopped(batch->control); step = step->next) {
    if (!step->node)
      run_sweep(&step->sweep, batch);
    else if (step->node->op == OP_LOOP)
      run_loop(step, batch);
    else
      PER_SET(run_whole)(step->node, batch);
  }
}

static void run(const Batch *batch) { run_steps(batch->plan->first, batch); }

static void broadcast(const double *values, size_t length, double *out) {
  for (size_t i = 0; i < length; i++) vector_store(out + i * LANES, vector_splat(values[i]));
}

static bool deliver(const Batch *batch, const Delivery *delivery) {
  Mask faulty = {0};
  // Times 0, an infinity becomes NaN.
  Vector probe = vector_splat(delivery->allow_infinite ? 1 : 0);
  double *column = delivery->out + batch->first_row;
  size_t blocks = batch->block_count;
  for (size_t k = 0; k < delivery->count; k++) {
    const Node *node = delivery->nodes[k];
    const double *first = batch_address(batch, 0, node);
    size_t block_size = batch_block_size(batch, node);
    for (size_t i = 0; i < node->length; i++, column += delivery->stride)
      for (size_t block = 0; block < blocks; block++) {
        Vector x = vector_load(first + block * block_size + i * LANES);
        faulty |= vector_is_nan(x * probe);
        memcpy(column + block * LANES, &x, sizeof x);
      }
  }
  for (size_t block = 0; delivery->guard && block < blocks; block++)
    faulty |= vector_is_nan(*vectors(batch, block, delivery->guard));
  return !mask_any(faulty);
}

const Executor PER_SET(executor) = {LANES, broadcast, run, deliver};
