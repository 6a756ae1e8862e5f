#include "toy_problem.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include "base/memory.h"
#include "random/seeds.h"

#include <cmocka.h>

enum { FIT_STREAM, PILOT_STREAM, RELEASE_STREAM };

typedef struct ToySeeds {
  const ToyModel *model;
  unsigned seed;
  size_t rows;
  double values[];
} ToySeeds;

static void draw_row(unsigned seed, unsigned stream, size_t row, double *values) {
  SeedBlock block = {.first_row = row, .rows = 1, .columns = TOY_SEEDS};
  seeds_fill(stream_key_child(stream_key(seed), stream), SEED_NORMAL, block, values);
}

static void *open_seeds(const void *context, const Control *control, Error *error) {
  (void)control, (void)error;
  return (void *)context;
}

static void close_seeds(void *worker) { (void)worker; }

static bool run_rows(void *worker, const double *theta, double *cloud, size_t stride,
                     Error *error) {
  const ToySeeds *seeds = worker;
  for (size_t i = 0; i < seeds->rows; i++) {
    double releases[TOY_MAX_RELEASES];
    seeds->model->row(theta, &seeds->values[i * TOY_SEEDS], releases);
    for (size_t j = 0; j < seeds->model->release_count; j++) {
      if (!isfinite(releases[j])) return error_set(error, "a release is not finite");
      cloud[j * stride + i] = releases[j];
    }
  }
  return true;
}

static Simulator make_simulator(const ToyModel *model, size_t rows, unsigned seed,
                                unsigned stream) {
  ToySeeds *seeds = malloc(sizeof *seeds + rows * TOY_SEEDS * sizeof(double));
  if (!seeds) abort();
  *seeds = (ToySeeds){model, seed, rows};
  for (size_t i = 0; i < rows; i++) draw_row(seed, stream, i, &seeds->values[i * TOY_SEEDS]);
  return (Simulator){{seeds, open_seeds, close_seeds}, rows, run_rows};
}

static bool create_pilot(const void *context, size_t rows, const Control *control, Simulator *pilot,
                         Error *error) {
  (void)control, (void)error;
  const ToySeeds *fit = context;
  *pilot = make_simulator(fit->model, rows, fit->seed, PILOT_STREAM);
  return true;
}

static void destroy_simulator(Simulator *simulator) { free((void *)simulator->workers.context); }

void toy_open(Toy *toy, const ToyModel *model, size_t rows, unsigned seed, const double *observed) {
  *toy = (Toy){0};
  memcpy(toy->observed, observed, model->release_count * sizeof *observed);
  Simulator simulator = make_simulator(model, rows, seed, FIT_STREAM);
  toy->problem = (Problem){.parameters = model->parameters,
                           .parameter_count = model->parameter_count,
                           .observed = toy->observed,
                           .release_count = model->release_count,
                           .simulator = simulator,
                           .pilots = {simulator.workers.context, create_pilot, destroy_simulator},
                           .control = &toy->control};
}

void toy_close(Toy *toy) {
  destroy_simulator(&toy->problem.simulator);
  arena_free(&toy->arena);
}

void toy_release(const ToyModel *model, const double *theta, unsigned seed, double *releases) {
  double seeds[TOY_SEEDS];
  draw_row(seed, RELEASE_STREAM, 0, seeds);
  model->row(theta, seeds, releases);
}

void toy_repro_sample(const Toy *toy, const double *theta, size_t row, double *releases) {
  const ToySeeds *seeds = toy->problem.simulator.workers.context;
  seeds->model->row(theta, &seeds->values[row * TOY_SEEDS], releases);
}

double toy_p_at(Toy *toy, const double *theta, Depth depth) {
  Constraint null[10];
  size_t count = toy->problem.parameter_count;
  for (size_t j = 0; j < count; j++) null[j] = (Constraint){{.parameter = j}, theta[j], theta[j]};
  TestResult result = {0};
  SearchOptions options = {.depth = depth};
  if (!infer_test(&toy->problem, null, count, &options, &toy->arena, &result, &toy->error))
    fail_msg("%s", toy->error.message);
  return result.p;
}

Interval toy_interval(Toy *toy, Quantity quantity, Depth depth) {
  Interval result = {0};
  SearchOptions options = {.depth = depth, .alpha = 0.05};
  if (!infer_interval(&toy->problem, &quantity, &options, &toy->arena, &result, &toy->error))
    fail_msg("%s", toy->error.message);
  return result;
}
