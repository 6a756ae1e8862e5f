// A depth written in the language, compiled like a model. The members of the cloud play the part of
// the seed rows, while theta and the cloud as a whole are the inputs, so whatever depends only on
// those is computed once for all members.
#include "interp/record.h"
#include "interp/simulator.h"
#include "interp/trace.h"

typedef struct CustomDepth {
  Object object;
  Graph graph;
  Outputs outputs;
  const Model *model;
  size_t members;
} CustomDepth;

typedef struct DepthWorker {
  const CustomDepth *depth;
  double *inputs; // theta, then the cloud by rows
  Program *program;
  Runner *runner;
} DepthWorker;

static void close_worker(void *context) {
  DepthWorker *worker = context;
  runner_free(worker->runner);
  program_free(worker->program);
  free(worker->inputs);
  free(worker);
}

static void *open_worker(const void *context, const Control *control, Error *error) {
  const CustomDepth *depth = context;
  size_t parameters = depth->model->theta.count;
  size_t releases = depth->model->release_names.count;
  DepthWorker *worker = memory_zeroed(1, sizeof *worker, error);
  if (!worker) return NULL;
  worker->depth = depth;
  worker->inputs = memory_raw(parameters + depth->members * releases, sizeof(double), error);
  if (worker->inputs) {
    // The rows change from one call to the next, so nothing about them is stored.
    SeedRows rows = {.count = depth->members,
                     .matrix = worker->inputs + parameters,
                     .row_stride = releases,
                     .column_stride = 1};
    worker->program = program_create(&depth->graph, depth->outputs, rows,
                                     (ProgramOptions){program_best_set(), 0}, control, error);
  }
  if (worker->program) worker->runner = runner_create(worker->program, control, error);
  if (worker->runner) return worker;
  close_worker(worker);
  return NULL;
}

static bool score(void *context, const double *theta, const double *members, size_t stride,
                  double *scores, Error *error) {
  DepthWorker *worker = context;
  const Model *model = worker->depth->model;
  size_t releases = model->release_names.count;
  double *cloud = worker->inputs + model->theta.count;
  for (size_t k = 0; k < model->theta.count; k++) worker->inputs[k] = theta[k];
  for (size_t i = 0; i < worker->depth->members; i++)
    for (size_t j = 0; j < releases; j++) cloud[i * releases + j] = members[j * stride + i];
  Fault fault;
  if (runner_run(worker->runner, worker->inputs, scores, stride, &fault, error)) return true;
  return fault.found &&
         simulator_blame(model, theta, fault.in_guard ? "the depth stops" : "the depth is NaN",
                         error);
}

static Value symbolic_theta(Interp *interp, const Model *model) {
  Field *fields = heap_scratch(&interp->heap, model->parameters.count, sizeof *fields);
  if (!fields) return FAILED;
  for (size_t i = 0; i < model->parameters.count; i++) {
    const Member *parameter = &model->parameters.items[i];
    const Node *input =
        graph_input(interp->trace->graph, parameter->offset, shape_length(parameter->shape));
    fields[i] = (Field){parameter->name, trace_value(interp, input, parameter->shape)};
  }
  return record_new(&interp->heap, fields, model->parameters.count);
}

static bool trace_depth(Interp *interp, CustomDepth *depth, Value function) {
  Graph *graph = &depth->graph;
  size_t releases = depth->model->release_names.count;
  Shape cloud = shape_matrix(depth->members, releases);
  graph->span = interp->frame.site;
  const Argument arguments[] = {
      {.value = trace_value(interp, graph_seed(graph, SEED_NORMAL, 0, releases),
                            shape_vector(releases))},
      {.value = trace_value(
           interp, graph_input(graph, depth->model->theta.count, shape_length(cloud)), cloud)},
      {.value = symbolic_theta(interp, depth->model)}};
  size_t wanted = function.function->syntax->parameters.count;
  Value value = interp_call(interp, function, arguments, size_min(wanted, COUNT_OF(arguments)));
  if (failed(value)) return false;
  if (!value_is_numeric(value) || value_length(value) != 1)
    return error_set(&interp->error, "a depth must give one number, but this gives %s",
                     value_describe(value).text);
  depth->outputs = (Outputs){trace_node(interp, value), interp->trace->guard, true};
  return depth->outputs.values != NULL;
}

static void finalize_depth(Object *object) { graph_free(&((CustomDepth *)object)->graph); }

bool simulator_depth(Interp *interp, const Fit *fit, Value function, Depth *depth) {
  Value holder = heap_new(&interp->heap, VALUE_UNIT, sizeof(CustomDepth), sizeof(CustomDepth), 0);
  if (failed(holder)) return false;
  CustomDepth *custom = (CustomDepth *)holder.object;
  custom->object.finalize = finalize_depth;
  custom->model = fit->model;
  custom->members = fit->rows.count + 1;
  Trace trace;
  trace_start(interp, &trace, &custom->graph);
  trace.draw_ban = "in a depth";
  bool ok = trace_depth(interp, custom, function);
  trace_finish(interp);
  const Symbol *name = function.function->syntax->name;
  *depth = (Depth){.name = name ? name->name : "custom",
                   .workers = {custom, open_worker, close_worker},
                   .score = score};
  return ok;
}
