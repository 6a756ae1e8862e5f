#include "infer/search.h"

#include <math.h>

#include "infer/lanes.h"
#include "infer/matrix.h"
#include "infer/stencil.h"

// Past this size, toward an infinite bound, a model may overflow without being at fault.
static const double REMOTE = 0.25;
// With this much doubt, the default depth's aim may swing within a step.
static const double UNSTEADY = 0.3;
static const double METRIC_FLOOR = 1e-3;

static Trial *create_trial(const Problem *problem, Arena *arena, Error *error) {
  Trial *trial = ARENA_NEW(arena, Trial, 1, error);
  if (!trial ||
      !cloud_create(&trial->cloud, problem->release_count, problem->simulator.rows, arena, error))
    return NULL;
  trial->verdict.margin = -INFINITY;
  trial->ranking.scores = lanes_array(arena, trial->cloud.stride, error);
  return trial;
}

bool search_check_problem(const Problem *problem, Error *error) {
  if (problem->simulator.rows == 0) return error_set(error, "a fit needs at least one seed row");
  if (problem->parameter_count <= INFER_MAX_PARAMETERS) return true;
  error_format(error, (Span){0}, "the model has %zu parameters, but the limit for inference is %d",
               problem->parameter_count, INFER_MAX_PARAMETERS);
  return error_help(error, "split it into smaller models, or make known parameters its arguments");
}

bool search_open(Search *search, const Problem *problem, const Depth *depth, Targets targets,
                 const Control *control, Error *error) {
  *search = (Search){.problem = problem,
                     .control = control,
                     .size = problem->parameter_count,
                     .needed = 1,
                     .task = "searching",
                     .error = error};
  if (!search_check_problem(problem, error)) return false;
  Arena *arena = &search->arena;
  search->latest = create_trial(problem, arena, error);
  search->kept = create_trial(problem, arena, error);
  search->stencil = stencil_create(problem, arena, error);
  if (arena->failed ||
      !ranker_open(&search->ranker, problem, depth, targets, control, arena, error))
    return false;
  const Workers *workers = &problem->simulator.workers;
  search->simulator = workers->open(workers->context, control, error);
  return search->simulator != NULL;
}

void search_close(Search *search) {
  if (search->simulator) search->problem->simulator.workers.close(search->simulator);
  ranker_close(&search->ranker);
  free(search->accepted.items);
  arena_free(&search->arena);
}

bool search_set_level(Search *search, double alpha, Error *error) {
  if (!(alpha > 0 && alpha < 1)) {
    error_format(error, (Span){0}, "`alpha` must lie strictly between 0 and 1, but it is %g",
                 alpha);
    return error_help(error, "for 95%% confidence, use `alpha = 0.05`");
  }
  // (1 + count) / (R + 1) > alpha, where a product that only rounding keeps from being whole is.
  size_t rows = search->problem->simulator.rows;
  search->needed = size_min((size_t)(alpha * (double)(rows + 1) * (1 + 1e-12)), rows);
  if (search->needed > 0) return true;
  error_format(
      error, (Span){0},
      "`alpha` is %g, but with R = %zu no p-value is below 1/%zu, so nothing can be rejected",
      alpha, rows, rows + 1);
  return error_help(error, "observe with R = %.0f or more", ceil((1 - 1e-12) / alpha) - 1);
}

void search_forget(Search *search, uint64_t sequence) {
  search->accepted.count = 0;
  search->kept_needed = 0;
  search->doubt = 0;
  search->random_state = sequence;
}

bool search_check(Search *search, bool succeeded) {
  search->failed |= !succeeded;
  return !search->failed;
}

static bool is_remote(const Problem *problem, const Point *theta) {
  for (size_t j = 0; j < problem->parameter_count; j++) {
    const Parameter *parameter = &problem->parameters[j];
    double value = theta->at[j];
    if (isinf(parameter->upper) && value > larger(parameter->lower, 0) + REMOTE) return true;
    if (isinf(parameter->lower) && value < smaller(parameter->upper, 0) - REMOTE) return true;
  }
  return false;
}

static bool run(Search *search, Trial *trial, bool rank, Error *error) {
  const Problem *problem = search->problem;
  Cloud *cloud = &trial->cloud;
  if (!control_continue(search->control, error) ||
      !problem->simulator.run(search->simulator, trial->theta.at, cloud->values, cloud->stride,
                              error))
    return false;
  cloud_standardise(cloud, problem->observed);
  return !rank ||
         ranker_rank(&search->ranker, &trial->theta, cloud, search->needed, &trial->ranking, error);
}

// Runs the latest trial at theta, and fails the search unless the model's failure is excused.
static bool run_or_excuse(Search *search, const Point *theta, bool rank) {
  Trial *trial = search->latest;
  trial->theta = *theta;
  trial->verdict = (Verdict){.margin = -INFINITY};
  if (search->failed) return false;
  if (++search->evaluations % 16 == 0)
    control_report(search->control, search->task, search->evaluations, 0);
  Error first, second;
  if (run(search, trial, rank, &first)) return true;
  if (first.kind != ERROR_INTERRUPTED && !search->exact) {
    if (is_remote(search->problem, &trial->theta)) {
      if (search->excused.kind == ERROR_NONE) search->excused = first;
      return false;
    }
    if (point_move_inside(&trial->theta, search->problem) && run(search, trial, rank, &second))
      return true;
  }
  *search->error = first;
  return search_check(search, false);
}

bool search_peek(Search *search, const Point *theta) { return run_or_excuse(search, theta, false); }

Verdict search_try(Search *search, const Point *theta) {
  Trial *trial = search->latest;
  if (!run_or_excuse(search, theta, true)) return trial->verdict;
  search->ran = true;
  const Ranking *ranking = &trial->ranking;
  trial->verdict = (Verdict){ranking->count, ranking->margin, ranking->threshold};
  if (verdict_accepts(trial->verdict)) {
    Find find = {trial->theta, trial->verdict};
    search_check(search, LIST_PUSH(&search->accepted, find, search->error));
  }
  return trial->verdict;
}

void search_adopt(Search *search, Site *site) {
  Trial *trial = search->latest;
  search->latest = search->kept;
  search->kept = trial;
  search->kept_needed = search->needed;
  site->theta = trial->theta;
  site->verdict = trial->verdict;
}

bool search_visit(Search *search, Site *site) {
  if (search->kept_needed == search->needed &&
      point_equal(&search->kept->theta, &site->theta, search->size)) {
    site->verdict = search->kept->verdict;
  } else {
    search_try(search, &site->theta);
    search_adopt(search, site);
  }
  return !search->failed && isfinite(site->verdict.margin);
}

bool search_is_unsteady(const Search *search) {
  return search->ranker.kind == DEPTH_CUSTOM ||
         larger(search->doubt, search->kept->ranking.focus.doubt) > UNSTEADY;
}

void site_start(Site *site, const Problem *problem, const Point *theta) {
  size_t size = problem->parameter_count;
  site->theta = *theta;
  site->verdict = (Verdict){.margin = -INFINITY};
  for (size_t j = 0; j < size; j++) {
    site->steps.at[j] = parameter_first_step(&problem->parameters[j], theta->at[j]);
    for (size_t k = 0; k < size; k++) site->metric[j * size + k] = j == k ? 0.25 : 0;
  }
}

Point site_moved(const Site *site, const Point *move, double length, size_t size) {
  Point theta = site->theta;
  for (size_t j = 0; j < size; j++) theta.at[j] += length * move->at[j] * site->steps.at[j];
  return theta;
}

double site_distance(const Site *site, const Point *theta, size_t size) {
  Point move = {0};
  for (size_t j = 0; j < size; j++)
    move.at[j] = (theta->at[j] - site->theta.at[j]) / site->steps.at[j];
  return matrix_form(site->metric, move.at, size) +
         METRIC_FLOOR * vector_dot(move.at, move.at, size);
}

double search_read(Search *search, const Reader *reader, const Point *theta) {
  double value = NAN;
  if (!search->failed) search_check(search, reader_value(reader, theta, &value, search->error));
  return search->failed ? NAN : value;
}

// SplitMix64 (Steele, Lea and Flood 2014).
double search_random(Search *search) {
  uint64_t bits = search->random_state += 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return ((double)((bits ^ (bits >> 31)) >> 12) + 0.5) * 0x1p-52;
}
