#include "interp/simulator.h"

#include <stdio.h>

#include "base/number.h"
#include "tree/plain.h"

// Every fit takes its key by splitting a stream, so no fit has the key that this label leads to.
static const uint64_t PILOT_LABEL = UINT64_MAX;

typedef struct Planned {
  const Model *model;
  Program *program;
} Planned;

typedef struct RowWorker {
  const Model *model;
  Runner *runner;
} RowWorker;

Program *simulator_plan(const Model *model, SeedRows rows, size_t memory, const Control *control,
                        Error *error) {
  return program_create(&model->graph, rows.matrix ? model->outputs : model->summarised, rows,
                        (ProgramOptions){program_best_set(), memory}, control, error);
}

bool simulator_blame(const Model *model, const double *theta, const char *subject, Error *error) {
  if (error->kind != ERROR_FAILED) return false;
  Text text = {0};
  text_append(&text, subject);
  if (model->theta.count > 0) text_append(&text, " at ");
  model_write_theta(model, theta, &text);
  text_printf(&text, ": %s", error->message);
  if (!text.failed) snprintf(error->message, sizeof error->message, "%s", text_string(&text));
  text_free(&text);
  return false;
}

static bool run_rows(void *context, const double *theta, double *cloud, size_t stride,
                     Error *error) {
  const RowWorker *worker = context;
  Fault fault;
  if (runner_run(worker->runner, theta, cloud, stride, &fault, error)) return true;
  if (!fault.found) return false;
  char subject[ERROR_TEXT_SIZE] = "the model stops";
  if (!fault.in_guard)
    snprintf(subject, sizeof subject, "the release `%s` is %s",
             worker->model->release_names.items[fault.output], number_text(fault.value).text);
  if (!error->help[0] && !fault.in_guard && worker->model->theta.count > 0)
    error_help(error, "a model must give finite releases everywhere within its parameters' bounds");
  return simulator_blame(worker->model, theta, subject, error);
}

static void *open_rows(const void *context, const Control *control, Error *error) {
  const Planned *planned = context;
  RowWorker *worker = memory_raw(1, sizeof *worker, error);
  if (!worker) return NULL;
  *worker = (RowWorker){planned->model, runner_create(planned->program, control, error)};
  if (worker->runner) return worker;
  free(worker);
  return NULL;
}

static void close_rows(void *worker) {
  runner_free(((RowWorker *)worker)->runner);
  free(worker);
}

const double *simulator_run_once(Interp *interp, const Model *model, const Program *program,
                                 size_t rows, const double *theta, size_t *stride) {
  *stride = size_round_up(rows, CLOUD_ROW_STEP);
  double *cloud = heap_scratch(&interp->heap, *stride * model->release_names.count, sizeof *cloud);
  RowWorker worker = {model,
                      cloud ? runner_create(program, &interp->control, &interp->error) : NULL};
  bool ok = worker.runner && run_rows(&worker, theta, cloud, *stride, &interp->error);
  runner_free(worker.runner);
  return ok ? cloud : NULL;
}

static Simulator simulator_of(const Planned *planned, size_t rows) {
  return (Simulator){.workers = {planned, open_rows, close_rows}, .rows = rows, .run = run_rows};
}

static bool create_pilot(const void *context, size_t rows, const Control *control, Simulator *pilot,
                         Error *error) {
  Planned *planned = memory_raw(1, sizeof *planned, error);
  if (!planned) return false;
  SeedRows seeds = {.count = rows, .key = stream_key_child(stream_key(PILOT_LABEL), PILOT_LABEL)};
  *planned =
      (Planned){context, simulator_plan(context, seeds, PROGRAM_SEED_MEMORY, control, error)};
  if (!planned->program) {
    free(planned);
    return false;
  }
  *pilot = simulator_of(planned, rows);
  return true;
}

static void destroy_pilot(Simulator *pilot) {
  Planned *planned = (Planned *)pilot->workers.context;
  program_free(planned->program);
  free(planned);
}

bool simulator_problem(Interp *interp, const Fit *fit, Problem *problem) {
  const Model *model = fit->model;
  Planned *planned = heap_scratch(&interp->heap, 1, sizeof *planned);
  if (!planned) return false;
  *planned = (Planned){model, fit->program};
  *problem = (Problem){.parameters = model->theta.items,
                       .parameter_count = model->theta.count,
                       .observed = fit->observed,
                       .release_count = model->release_names.count,
                       .simulator = simulator_of(planned, fit->rows.count),
                       .pilots = {model, create_pilot, destroy_pilot},
                       .control = &interp->control};
  return true;
}

// ---- Derived quantities ------------------------------------------------------------------------

typedef struct Derived {
  const Graph *graph;
  const Node *node;
  size_t element;
} Derived;

typedef struct DerivedWorker {
  const Derived *derived;
  Plain plain;
} DerivedWorker;

static void close_derived(void *worker) {
  plain_finish(&((DerivedWorker *)worker)->plain);
  free(worker);
}

static void *open_derived(const void *context, const Control *control, Error *error) {
  DerivedWorker *worker = memory_raw(1, sizeof *worker, error);
  if (!worker) return NULL;
  worker->derived = context;
  if (plain_start(&worker->plain, worker->derived->graph, &worker->derived->node, 1, control,
                  error))
    return worker;
  close_derived(worker);
  return NULL;
}

static bool derive(void *context, const double *theta, double *value, Error *error) {
  DerivedWorker *worker = context;
  if (!plain_run(&worker->plain, theta, NULL, 0, error)) return false;
  *value = worker->plain.values[worker->derived->node->id][worker->derived->element];
  return true;
}

bool simulator_quantity(Interp *interp, const Model *model, const Node *node, size_t element,
                        Quantity *quantity) {
  Derived *derived = heap_scratch(&interp->heap, 1, sizeof *derived);
  if (!derived) return false;
  *derived = (Derived){&model->graph, node, element};
  quantity->workers = (Workers){derived, open_derived, close_derived};
  quantity->derive = derive;
  return true;
}
