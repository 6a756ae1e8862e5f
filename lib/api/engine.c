// Inference on a model written in C.
#include <math.h>
#include <string.h>

#include "api/generator.h"
#include "api/host.h"
#include "infer/infer.h"

static const double DEFAULT_ALPHA = 0.05;

struct repro_fit {
  repro_session *host;
  repro_model model;
  Problem problem;
  StreamKey pilot_key;
  Arena copies;  // of the caller's arrays
  Arena results; // of the last call
};

// ---- Fits --------------------------------------------------------------------------------------

static bool check_parameter(const repro_parameter *parameter, size_t index, Error *error) {
  double lower = parameter->integer ? ceil(parameter->lower) : parameter->lower;
  if (!parameter->name) return error_set(error, "`parameters[%zu]` has no name", index);
  return (lower <= parameter->upper && lower < INFINITY && parameter->upper > -INFINITY) ||
         error_set(error, "no value lies within the bounds of `%s`", parameter->name);
}

static bool check_model(const repro_model *model, const double *observed, size_t rows,
                        Error *error) {
  if (!model->generate) return error_set(error, "the model has no generating function");
  if (model->release_count == 0) return error_set(error, "the model releases nothing");
  if (rows == 0) return error_set(error, "a fit needs at least one seed row");
  if (!value_check_length((double)model->normal_count + (double)model->uniform_count, error))
    return false;
  for (size_t i = 0; i < model->parameter_count; i++)
    if (!check_parameter(&model->parameters[i], i, error)) return false;
  for (size_t j = 0; j < model->release_count; j++)
    if (!isfinite(observed[j])) return error_set(error, "`observed[%zu]` is not finite", j);
  return true;
}

static bool copy_parameters(repro_fit *fit, Error *error) {
  size_t count = fit->model.parameter_count;
  repro_parameter *given =
      arena_copy(&fit->copies, fit->model.parameters, count, sizeof *given, error);
  Parameter *parameters = ARENA_NEW(&fit->copies, Parameter, count, error);
  if (!given || !parameters) return false;
  for (size_t i = 0; i < count; i++) {
    repro_parameter *one = &given[i];
    one->name = arena_string(&fit->copies, one->name, strlen(one->name), error);
    parameters[i] = (Parameter){one->name, one->integer ? ceil(one->lower) : one->lower,
                                one->integer ? floor(one->upper) : one->upper, one->integer};
  }
  fit->model.parameters = given;
  fit->problem.parameters = parameters;
  fit->problem.parameter_count = count;
  return !fit->copies.failed;
}

static bool create_pilot(const void *context, size_t rows, const Control *control, Simulator *pilot,
                         Error *error) {
  const repro_fit *fit = context;
  return generator_create(&fit->model, rows, NULL, fit->pilot_key, control, pilot, error);
}

static bool fill_fit(repro_fit *fit, const double *observed, size_t rows, const double *seeds,
                     Error *error) {
  Interp *interp = &fit->host->session->main;
  StreamKey key = stream_split(&interp->stream);
  fit->pilot_key = stream_split(&interp->stream);
  size_t count = fit->model.release_count;
  fit->problem = (Problem){
      .observed = arena_copy(&fit->copies, observed, count, sizeof *observed, error),
      .release_count = count,
      .pilots = {fit, create_pilot, generator_destroy},
      .control = &interp->control,
  };
  return copy_parameters(fit, error) &&
         generator_create(&fit->model, rows, seeds, key, &interp->control, &fit->problem.simulator,
                          error);
}

repro_fit *repro_observe(repro_session *session, const repro_model *model, const double *observed,
                         size_t rows, const double *seeds) {
  Error *error = host_begin(session);
  repro_fit *fit =
      check_model(model, observed, rows, error) ? memory_zeroed(1, sizeof *fit, error) : NULL;
  if (fit) *fit = (repro_fit){.host = session, .model = *model};
  if (host_end(session, fit && fill_fit(fit, observed, rows, seeds, error))) return fit;
  repro_fit_free(fit);
  return NULL;
}

void repro_fit_free(repro_fit *fit) {
  if (!fit) return;
  generator_destroy(&fit->problem.simulator);
  arena_free(&fit->copies);
  arena_free(&fit->results);
  free(fit);
}

// ---- Questions ---------------------------------------------------------------------------------

static SearchOptions search_options(const repro_search *search) {
  repro_search given = search ? *search : (repro_search){0};
  return (SearchOptions){.depth.name = given.depth ? given.depth : "auto",
                         .alpha = given.alpha == 0 ? DEFAULT_ALPHA : given.alpha,
                         .tolerance = given.tolerance};
}

// The caller's arguments may point into the last call's results, so those are freed only now.
static bool finish(repro_fit *fit, const Arena *results, bool ok) {
  arena_free(&fit->results);
  fit->results = *results;
  return host_end(fit->host, ok);
}

static Quantity quantity_of(const repro_fit *fit, size_t parameter) {
  return (Quantity){.name = fit->problem.parameters[parameter].name, .parameter = parameter};
}

static bool constrain(const repro_fit *fit, const double *lower, const double *upper,
                      Constraint *null, size_t *count, Error *error) {
  for (size_t i = 0; i < fit->problem.parameter_count; i++) {
    const Parameter *parameter = &fit->problem.parameters[i];
    double from = lower[i] == -INFINITY ? parameter->lower : lower[i];
    double to = upper[i] == INFINITY ? parameter->upper : upper[i];
    bool has_value = parameter->integer ? ceil(from) <= to : from <= to;
    if (!has_value || from < parameter->lower || to > parameter->upper || from == INFINITY ||
        to == -INFINITY)
      return error_set(error, "the null for `%s` is empty, or reaches past its bounds",
                       parameter->name);
    if (from > parameter->lower || to < parameter->upper)
      null[(*count)++] = (Constraint){quantity_of(fit, i), from, to};
  }
  return true;
}

bool repro_p_value(repro_fit *fit, const double *lower, const double *upper,
                   const repro_search *search, repro_test *result) {
  Error *error = host_begin(fit->host);
  SearchOptions options = search_options(search);
  Arena arena = {0};
  Constraint *null = ARENA_NEW(&arena, Constraint, fit->problem.parameter_count, error);
  size_t count = 0;
  TestResult test;
  bool ok = null && constrain(fit, lower, upper, null, &count, error) &&
            infer_test(&fit->problem, null, count, &options, &arena, &test, error);
  if (ok) *result = (repro_test){test.p, test.theta, test.evaluations};
  return finish(fit, &arena, ok);
}

static repro_interval public_interval(const Interval *interval, size_t parameter_count) {
  bool limited = false;
  for (size_t i = 0; i < parameter_count; i++)
    limited = limited || interval->limited_by[i].lower || interval->limited_by[i].upper;
  return (repro_interval){
      interval->lower,       interval->upper,       interval->empty,      limited,
      interval->theta_lower, interval->theta_upper, interval->evaluations};
}

bool repro_confidence_interval(repro_fit *fit, size_t parameter, const repro_search *search,
                               repro_interval *result) {
  Error *error = host_begin(fit->host);
  size_t count = fit->problem.parameter_count;
  if (parameter >= count)
    return host_end(fit->host, error_set(error,
                                         "there is no parameter %zu: the model has %zu, "
                                         "counted from 0",
                                         parameter, count));
  SearchOptions options = search_options(search);
  Quantity quantity = quantity_of(fit, parameter);
  Arena arena = {0};
  Interval interval;
  bool ok = infer_interval(&fit->problem, &quantity, &options, &arena, &interval, error);
  if (ok) *result = public_interval(&interval, count);
  return finish(fit, &arena, ok);
}

bool repro_confidence_grid(repro_fit *fit, size_t resolution, const repro_search *search,
                           repro_grid *result) {
  Error *error = host_begin(fit->host);
  SearchOptions options = search_options(search);
  Arena arena = {0};
  double *unset = ARENA_NEW(&arena, double, fit->problem.parameter_count, error);
  for (size_t i = 0; unset && i < fit->problem.parameter_count; i++) unset[i] = NAN;
  GridRequest request = {resolution, unset, unset};
  Grid grid;
  bool ok = unset && infer_grid(&fit->problem, &request, &options, &arena, &grid, error);
  if (ok)
    *result = (repro_grid){grid.lower, grid.upper,     grid.cell_count,
                           grid.cells, grid.witnesses, grid.evaluations};
  return finish(fit, &arena, ok);
}
