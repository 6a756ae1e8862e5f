#include "api/generator.h"

#include <math.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "random/seeds.h"

typedef struct Generator {
  const repro_model *model;
  size_t rows, columns;
  double *seeds; // by rows
} Generator;

typedef struct Worker {
  const Generator *generator;
  const Control *control;
  double release[];
} Worker;

static void *open_worker(const void *context, const Control *control, Error *error) {
  const Generator *generator = context;
  Worker *worker =
      memory_zeroed(1, sizeof *worker + generator->model->release_count * sizeof(double), error);
  if (!worker) return NULL;
  worker->generator = generator;
  worker->control = control;
  return worker;
}

static bool note_theta(const repro_model *model, const double *theta, Error *error) {
  Text text = {0};
  for (size_t i = 0; i < model->parameter_count; i++)
    text_printf(&text, "%s %s = %s", i > 0 ? "," : "at", model->parameters[i].name,
                number_exact(theta[i]).text);
  error_note(error, "%s", text_string(&text));
  text_free(&text);
  return false;
}

static bool generate_row(Worker *worker, const double *theta, size_t row, Error *error) {
  const Generator *generator = worker->generator;
  const repro_model *model = generator->model;
  // A release that the function leaves unset must not keep the last row's value.
  for (size_t j = 0; j < model->release_count; j++) worker->release[j] = NAN;
  if (!model->generate(model->context, theta, generator->seeds + row * generator->columns,
                       worker->release))
    return error_set(error, "the generating function failed");
  for (size_t j = 0; j < model->release_count; j++)
    if (!isfinite(worker->release[j]))
      return error_set(error, "the generating function's `release[%zu]` is not finite", j);
  return true;
}

static bool run_worker(void *opened, const double *theta, double *cloud, size_t stride,
                       Error *error) {
  Worker *worker = opened;
  const repro_model *model = worker->generator->model;
  for (size_t i = 0; i < worker->generator->rows; i++) {
    if (!control_continue(worker->control, error)) return false;
    if (!generate_row(worker, theta, i, error)) return note_theta(model, theta, error);
    for (size_t j = 0; j < model->release_count; j++) cloud[j * stride + i] = worker->release[j];
  }
  return true;
}

static bool draw_seeds(Generator *generator, StreamKey key, const Control *control, Error *error) {
  size_t normals = generator->model->normal_count, uniforms = generator->model->uniform_count;
  for (size_t i = 0; i < generator->rows; i++) {
    if (!control_continue(control, error)) return false;
    double *row = generator->seeds + i * generator->columns;
    seeds_fill(key, SEED_NORMAL, (SeedBlock){i, 1, 0, normals}, row);
    seeds_fill(key, SEED_UNIFORM, (SeedBlock){i, 1, normals, uniforms}, row + normals);
  }
  return true;
}

static bool copy_seeds(Generator *generator, const double *seeds, Error *error) {
  for (size_t i = 0; i < generator->rows * generator->columns; i++) {
    bool is_normal = i % generator->columns < generator->model->normal_count;
    if (is_normal ? !isfinite(seeds[i]) : !(seeds[i] >= 0 && seeds[i] <= 1))
      return error_set(error, "`seeds[%zu]` is not %s", i,
                       is_normal ? "finite" : "from 0 to 1, as a uniform's column must be");
    generator->seeds[i] = seeds[i];
  }
  return true;
}

bool generator_create(const repro_model *model, size_t rows, const double *seeds, StreamKey key,
                      const Control *control, Simulator *simulator, Error *error) {
  Generator *generator = memory_zeroed(1, sizeof *generator, error);
  if (!generator) return false;
  *generator = (Generator){model, rows, model->normal_count + model->uniform_count, NULL};
  *simulator =
      (Simulator){.workers = {generator, open_worker, free}, .rows = rows, .run = run_worker};
  generator->seeds = memory_raw(rows, generator->columns * sizeof(double), error);
  if (generator->seeds &&
      (seeds ? copy_seeds(generator, seeds, error) : draw_seeds(generator, key, control, error)))
    return true;
  generator_destroy(simulator);
  return false;
}

void generator_destroy(Simulator *simulator) {
  Generator *generator = (Generator *)simulator->workers.context;
  if (generator) free(generator->seeds);
  free(generator);
  *simulator = (Simulator){0};
}
