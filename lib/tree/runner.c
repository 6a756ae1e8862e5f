// One evaluation: the shared nodes once, then the rows in batches, on several threads if it pays.
#include "tree/runner.h"

#include <math.h>
#include <omp.h>

// A batch's scratch space should stay in the cache. But a long recursion on single numbers costs
// little per block and much per batch, so it gets more blocks, up to a hard limit on memory.
enum { BATCH_BYTES = 96 * 1024, MOST_BATCH_BYTES = 8 << 20 };
static const double WORK_PER_OVERHEAD = 4;

// Waking threads takes a few microseconds, and far longer on a busy machine.
static const double SECONDS_WORTH_SHARING = 40e-6;
enum { BATCHES_PER_THREAD = 8 };

// When other programs hold the cores, threads mostly wait for each other. Whatever time they lose
// is made up for by evaluations on one thread, each of which earns back this share of its own time.
static const double SHARE_RISKED = 0.05;
static const double MOST_SECONDS_SAVED_UP = 0.01;
// One such wait takes a time slice, so a runner earns this first, unless one evaluation is as long.
static const double SECONDS_AT_STAKE = 1e-3;

struct Runner {
  const Program *program;
  const Plan *plan;
  const Control *control;
  Plain shared;
  double *shared_lanes;
  Inverter **inverters;
  size_t batch_blocks;
  int threads;
  Batch *batches;       // one per thread
  double seconds_alone; // that an evaluation takes on one thread: a guess, until it is measured
  size_t evaluations;
  double seconds_saved; // by using threads
};

static void choose_batches(Runner *runner) {
  size_t blocks = runner->program->block_count;
  const Plan *plan = runner->plan;
  size_t block_bytes = size_max(1, plan->sizes[AREA_SCRATCH] * sizeof(double));
  size_t amortising = (size_t)(WORK_PER_OVERHEAD * plan->batch_cost / (1 + plan->cost));
  size_t fewest = size_max(1, size_min(amortising, MOST_BATCH_BYTES / block_bytes));
  runner->batch_blocks = size_min(blocks, size_max(fewest, BATCH_BYTES / block_bytes));
  runner->seconds_alone = 1e-9 * plan->cost * (double)blocks;
  runner->threads = 1;
  size_t threads = size_min((size_t)runner->control->threads, blocks);
  if (threads <= 1 || runner->seconds_alone < SECONDS_WORTH_SHARING) return;
  runner->threads = (int)threads;
  runner->seconds_saved = runner->seconds_alone < SECONDS_AT_STAKE ? -SECONDS_AT_STAKE : 0;
  size_t balanced = size_max(fewest, blocks / (threads * BATCHES_PER_THREAD));
  runner->batch_blocks =
      size_min(runner->batch_blocks, size_min(balanced, size_ceil_div(blocks, threads)));
}

static bool start_batch(const Runner *runner, Batch *batch, Error *error) {
  const Plan *plan = runner->plan;
  *batch = (Batch){
      .plan = plan,
      .areas[AREA_SHARED] = runner->shared_lanes,
      .block_sizes =
          {[AREA_STORED] = plan->sizes[AREA_STORED], [AREA_SCRATCH] = plan->sizes[AREA_SCRATCH]},
      .shared = runner->shared.values,
      .inverters = runner->inverters,
      .rows = &runner->program->rows,
      .sorted = &runner->program->sorted,
      .control = runner->control};
  size_t scratch = runner->batch_blocks * plan->sizes[AREA_SCRATCH];
  size_t tiles = plan->sizes[AREA_TILE];
  double *room = memory_aligned(scratch + tiles + plan->lane_room, sizeof *room, error);
  if (!room) return false;
  batch->areas[AREA_SCRATCH] = room;
  batch->areas[AREA_TILE] = room + scratch;
  batch->lane_room = room + scratch + tiles;
  batch->lane_operands = memory_raw(plan->lane_arity, sizeof(Operand), error);
  return batch->lane_operands != NULL;
}

// Brings the copies in lanes and the inverters up to date: those of constants, or all the others.
static void refresh_shared(const Runner *runner, bool constants) {
  const Plan *plan = runner->plan;
  const double *const *values = runner->shared.values;
  for (size_t i = 0; i < plan->broadcast.count; i++) {
    const Node *node = plan->broadcast.items[i];
    if ((node->op == OP_CONSTANT) == constants)
      runner->program->executor->broadcast(values[node->id], node->length,
                                           runner->shared_lanes + plan->places[node->id].offset);
  }
  for (size_t i = 0; !constants && i < plan->inverted.count; i++) {
    const Node *draw = plan->inverted.items[i];
    double parameters[FAMILY_MAX_PARAMETERS];
    for (size_t k = 1; k < draw->argument_count; k++)
      parameters[k - 1] = values[draw->arguments[k]->id][0];
    inverter_prepare(runner->inverters[i], parameters);
  }
}

static bool start(Runner *runner, Error *error) {
  const Plan *plan = runner->plan;
  const Program *program = runner->program;
  choose_batches(runner);
  if (!plain_start(&runner->shared, program->graph, plan->shared.items, plan->shared.count,
                   runner->control, error))
    return false;
  runner->shared_lanes = memory_aligned(plan->sizes[AREA_SHARED], sizeof(double), error);
  runner->inverters = ARENA_NEW(&runner->shared.arena, Inverter *, plan->inverted.count, error);
  runner->batches = ARENA_NEW(&runner->shared.arena, Batch, (size_t)runner->threads, error);
  if (!runner->shared_lanes || !runner->inverters || !runner->batches) return false;
  for (size_t i = 0; i < plan->inverted.count; i++) {
    const Node *draw = plan->inverted.items[i];
    runner->inverters[i] =
        inverter_create(family_get(draw->detail.family), draw->length * program->rows.count, error);
    if (!runner->inverters[i]) return false;
  }
  for (int thread = 0; thread < runner->threads; thread++)
    if (!start_batch(runner, &runner->batches[thread], error)) return false;
  refresh_shared(runner, true);
  return true;
}

static Runner *create(const Program *program, const Plan *plan, const Control *control,
                      Error *error) {
  Runner *runner = memory_raw(1, sizeof *runner, error);
  if (!runner) return NULL;
  *runner = (Runner){.program = program, .plan = plan, .control = control};
  if (start(runner, error)) return runner;
  runner_free(runner);
  return NULL;
}

Runner *runner_create(const Program *program, const Control *control, Error *error) {
  return create(program, &program->plan, control, error);
}

void runner_free(Runner *runner) {
  if (!runner) return;
  for (size_t i = 0; runner->inverters && i < runner->plan->inverted.count; i++)
    if (runner->inverters[i]) inverter_free(runner->inverters[i]);
  for (int thread = 0; runner->batches && thread < runner->threads; thread++) {
    free(runner->batches[thread].areas[AREA_SCRATCH]);
    free(runner->batches[thread].lane_operands);
  }
  free(runner->shared_lanes);
  plain_finish(&runner->shared);
  free(runner);
}

static bool run_batch(const Runner *runner, Batch *batch, size_t first_block,
                      const Delivery *delivery) {
  const Program *program = runner->program;
  batch->first_row = first_block * program->executor->lanes;
  batch->block_count = size_min(runner->batch_blocks, program->block_count - first_block);
  batch->areas[AREA_STORED] = program->stored + first_block * batch->block_sizes[AREA_STORED];
  program->executor->run(batch);
  return !delivery || program->executor->deliver(batch, delivery);
}

// These give the first block of the first batch that has a faulty value, or else the count of
// blocks.
static size_t run_serially(const Runner *runner, const Delivery *delivery) {
  size_t blocks = runner->program->block_count;
  for (size_t block = 0; block < blocks; block += runner->batch_blocks)
    if (!run_batch(runner, runner->batches, block, delivery)) return block;
  return blocks;
}

static size_t run_on_threads(const Runner *runner, const Delivery *delivery) {
  size_t blocks = runner->program->block_count;
  size_t faulty = blocks;
#pragma omp parallel for schedule(dynamic) num_threads(runner->threads) reduction(min : faulty)
  for (size_t block = 0; block < blocks; block += runner->batch_blocks)
    if (block < faulty &&
        !run_batch(runner, &runner->batches[omp_get_thread_num()], block, delivery))
      faulty = block;
  return faulty;
}

// The clock decides only who does the work: the batches, and so the results, are the same.
static size_t run_batches(Runner *runner, const Delivery *delivery) {
  if (runner->threads == 1) return run_serially(runner, delivery);
  // The second evaluation replaces the guess by a measurement. A lone one keeps its threads.
  bool shares = ++runner->evaluations != 2 && runner->seconds_saved >= 0;
  double start = omp_get_wtime();
  size_t faulty = (shares ? run_on_threads : run_serially)(runner, delivery);
  double seconds = omp_get_wtime() - start;
  if (!shares) runner->seconds_alone = seconds;
  runner->seconds_saved += shares ? runner->seconds_alone - seconds : SHARE_RISKED * seconds;
  runner->seconds_saved =
      fmin(runner->seconds_saved, MOST_SECONDS_SAVED_UP + runner->seconds_alone);
  return faulty;
}

static bool prepare(Runner *runner, const double *inputs, Error *error) {
  if (!plain_run(&runner->shared, inputs, NULL, 0, error)) return false;
  refresh_shared(runner, false);
  return true;
}

bool runner_store(const Program *program, const Plan *plan, const Control *control, Error *error) {
  Runner *runner = create(program, plan, control, error);
  bool ok = runner && prepare(runner, NULL, error);
  if (ok) run_batches(runner, NULL);
  runner_free(runner);
  return ok && control_continue(control, error);
}

// Runs the faulty batch again, since its guard was not delivered, and finds its first faulty row.
static Fault find_fault(const Runner *runner, size_t first_block, const Delivery *delivery) {
  const Program *program = runner->program;
  Batch *batch = runner->batches;
  size_t lanes = program->executor->lanes;
  run_batch(runner, batch, first_block, delivery);
  for (size_t i = 0; i < batch->block_count * lanes; i++) {
    Fault fault = {.found = true, .row = batch->first_row + i};
    if (delivery->guard) {
      fault.value = batch_address(batch, i / lanes, delivery->guard)[i % lanes];
      fault.in_guard = isnan(fault.value);
      if (fault.in_guard) return fault;
    }
    for (; fault.output < program->outputs.values->length; fault.output++) {
      fault.value = delivery->out[fault.output * delivery->stride + fault.row];
      if (delivery->allow_infinite ? isnan(fault.value) : !isfinite(fault.value)) return fault;
    }
  }
  return (Fault){0};
}

static bool explain_fault(const Runner *runner, const double *inputs, const Fault *fault,
                          Error *error) {
  const Program *program = runner->program;
  const Node *node = fault->in_guard ? program->outputs.guard : program->outputs.values;
  Plain plain;
  if (plain_start(&plain, program->graph, &node, 1, runner->control, error) &&
      plain_run(&plain, inputs, &program->rows, fault->row, error)) {
    // The lanes round a little differently, which can tip a value at the very edge of a domain.
    if (isfinite(plain.values[node->id][fault->output]))
      error_at(error, node->span, "rounding took a value just outside its function's domain");
    else
      plain_diagnose(&plain, node, fault->output, error);
  }
  plain_finish(&plain);
  return false;
}

bool runner_run(Runner *runner, const double *inputs, double *out, size_t stride, Fault *fault,
                Error *error) {
  const Program *program = runner->program;
  Delivery delivery = {program->roots.items,
                       program->output_parts,
                       program->outputs.guard,
                       program->outputs.allow_infinite,
                       out,
                       stride};
  fault->found = false;
  if (!prepare(runner, inputs, error)) return false;
  size_t faulty = run_batches(runner, &delivery);
  if (!control_continue(runner->control, error)) return false;
  if (faulty == program->block_count) return true;
  *fault = find_fault(runner, faulty, &delivery);
  return explain_fault(runner, inputs, fault, error);
}
