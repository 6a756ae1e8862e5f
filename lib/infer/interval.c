// An interval is the hull of the confidence set along one quantity.
#include "infer/interval.h"

#include <math.h>

#include "infer/end.h"

// Marches to both ends of every parameter. A derived quantity can have its extremes on any side of
// the set, as a ratio does across its pole, and this leaves accepted points on all of them.
static void outline(Search *search, const Survey *survey) {
  for (size_t j = 0; j < 2 * search->size; j++) {
    Quantity quantity = {.parameter = j / 2};
    Reader reader = {.quantity = &quantity};
    End end = end_start(search, survey, &reader, j % 2 ? 1 : -1, 0);
    end_march(&end);
  }
}

// `ends` has the lower and the upper end of each quantity in turn.
static void find_ends(End *ends, size_t count) {
  for (size_t i = 0; i < count; i++) end_march(&ends[i]);
  // The search for one end can stumble on an island that moves another.
  for (bool busy = true; busy;) {
    busy = false;
    for (size_t i = 0; i < count; i++) busy |= end_challenge(&ends[i]);
  }
  for (size_t i = 0; i < count; i++) end_finish(&ends[i]);
}

static bool describe(End *ends, Arena *arena, Interval *result) {
  Search *search = ends->search;
  Error *error = search->error;
  if (ends[0].level == -INFINITY && ends[1].level == -INFINITY)
    return error_set(error, "`%s` is NaN at every accepted value of the parameters",
                     ends->reader->quantity->name);
  result->empty = false;
  result->lower = end_value(&ends[0]);
  result->upper = end_value(&ends[1]);
  result->theta_lower =
      arena_copy(arena, ends[0].witness.theta.at, search->size, sizeof(double), error);
  result->theta_upper =
      arena_copy(arena, ends[1].witness.theta.at, search->size, sizeof(double), error);
  end_find_limits(&ends[0], result->limited_by);
  end_find_limits(&ends[1], result->limited_by);
  return result->theta_lower && result->theta_upper;
}

static void find_from_survey(Search *search, const Survey *survey, const Reader *readers,
                             size_t count, double tolerance, Arena *arena, Interval *results) {
  End *ends = ARENA_NEW(&search->arena, End, 2 * count, search->error);
  if (!search_check(search, ends != NULL)) return;
  if (count > 0 && readers->quantity->derive) outline(search, survey);
  for (size_t i = 0; i < 2 * count; i++)
    ends[i] = end_start(search, survey, &readers[i / 2], i % 2 ? 1 : -1, tolerance);
  find_ends(ends, 2 * count);
  for (size_t i = 0; i < count && !search->failed; i++)
    search_check(search, describe(&ends[2 * i], arena, &results[i]));
}

static bool find_intervals(Search *search, const Reader *readers, size_t count,
                           const SearchOptions *options, Arena *arena, Interval *results) {
  if (!search_set_level(search, options->alpha, search->error)) return false;
  if (!(options->tolerance >= 0))
    return error_set(search->error, "`tol` must be positive, but it is %g", options->tolerance);
  for (size_t i = 0; i < count; i++) {
    results[i] = (Interval){.lower = INFINITY,
                            .upper = -INFINITY,
                            .empty = true,
                            .limited_by = ARENA_NEW(arena, Limits, search->size, search->error),
                            .depth = ranker_name(&search->ranker)};
    if (!results[i].limited_by) return false;
  }
  Region whole;
  region_whole(&whole, search->problem);
  Survey survey = {0};
  survey_run(&survey, search, &whole, options->start, true);
  if (!search->failed && survey_has_accepted(&survey))
    find_from_survey(search, &survey, readers, count, options->tolerance, arena, results);
  survey_free(&survey);
  for (size_t i = 0; i < count; i++) results[i].evaluations = search->evaluations;
  return !search->failed;
}

bool interval_simultaneous(Search *search, const SearchOptions *options, Arena *arena,
                           Interval *results) {
  Quantity quantities[INFER_MAX_PARAMETERS];
  Reader readers[INFER_MAX_PARAMETERS];
  for (size_t j = 0; j < search->size; j++) {
    quantities[j] = (Quantity){.name = search->problem->parameters[j].name, .parameter = j};
    readers[j] = (Reader){.quantity = &quantities[j]};
  }
  return find_intervals(search, readers, search->size, options, arena, results);
}

bool infer_interval(const Problem *problem, const Quantity *quantity, const SearchOptions *options,
                    Arena *arena, Interval *result, Error *error) {
  Reader reader;
  if (!reader_open(&reader, quantity, problem->control, error)) return false;
  Search search;
  bool done = search_open(&search, problem, &options->depth, (Targets){&reader, 1},
                          problem->control, error) &&
              find_intervals(&search, &reader, 1, options, arena, result);
  search_close(&search);
  reader_close(&reader);
  control_report(problem->control, NULL, 0, 0);
  return done;
}

bool infer_simultaneous(const Problem *problem, const SearchOptions *options, Arena *arena,
                        Interval *results, Error *error) {
  Search search;
  bool done =
      search_open(&search, problem, &options->depth, (Targets){0}, problem->control, error) &&
      interval_simultaneous(&search, options, arena, results);
  search_close(&search);
  control_report(problem->control, NULL, 0, 0);
  return done;
}
