// The p-value of a null hypothesis: the highest count in its region. From each peak of a survey,
// the search asks for one more than the best count so far, until that cannot be had.
#include "infer/infer.h"

#include <math.h>

#include "infer/local.h"
#include "infer/survey.h"

// The survey aims at the usual level, where it matters most that nothing is missed.
static const double SURVEY_ALPHA = 0.05;

enum { PRESSED_PEAKS = 3 };

typedef struct Null {
  Reader readers[INFER_MAX_PARAMETERS];
  size_t reader_count;
  Region region;
} Null;

static bool fail_unsatisfiable(Error *error) {
  error_format(error, (Span){0}, "no parameter values within the declared bounds satisfy the null");
  error->kind = ERROR_EMPTY_NULL;
  return error_help(error, "check the null against the bounds after each `param`");
}

// Whether the constraint says nothing that the declared bounds do not.
static bool is_vacuous(const Problem *problem, const Constraint *constraint) {
  if (constraint->quantity.derive)
    return constraint->lower == -INFINITY && constraint->upper == INFINITY;
  const Parameter *parameter = &problem->parameters[constraint->quantity.parameter];
  return constraint->lower <= parameter->lower && constraint->upper >= parameter->upper;
}

static bool add_constraint(Null *null, const Problem *problem, const Constraint *constraint,
                           Error *error) {
  if (is_vacuous(problem, constraint)) return true;
  if (null->reader_count == INFER_MAX_PARAMETERS)
    return error_set(error, "a null can constrain at most %d numbers", INFER_MAX_PARAMETERS);
  Reader *reader = &null->readers[null->reader_count++];
  if (!reader_open(reader, &constraint->quantity, problem->control, error)) return false;
  return region_require(&null->region, problem, reader, constraint->lower, constraint->upper) ||
         fail_unsatisfiable(error);
}

// Raises the best count from this site for as long as it can. `press` adds the costly searches.
static void raise_count(Search *search, const Region *region, Site site, bool press, Find *best) {
  while (!search->failed) {
    if (site.verdict.count > best->verdict.count) *best = (Find){site.theta, site.verdict};
    if (best->verdict.count == search->problem->simulator.rows) return;
    search->needed = best->verdict.count + 1;
    search->accepted.count = 0;
    if (local_climb(search, region, &site)) continue;
    if (!press) return;
    if (!local_restart(search, region, &site) &&
        !local_wander(search, region, &site, local_patience(search, region, &site)))
      return;
  }
}

static void raise_from_survey(Search *search, const Region *region, const Survey *survey,
                              Find *best) {
  const Site *peaks = survey->peaks.items;
  for (size_t i = 0; i < survey->peaks.count; i++)
    raise_count(search, region, peaks[i], false, best);
  Site site;
  if (best->verdict.count < search->problem->simulator.rows &&
      survey_revisit(survey, search, region, &site))
    raise_count(search, region, site, true, best);
  for (size_t i = 0; i < survey->peaks.count && i < PRESSED_PEAKS; i++)
    raise_count(search, region, peaks[i], true, best);
}

static bool maximise(Search *search, const Region *region, const double *hint, Find *best) {
  size_t rows = search->problem->simulator.rows;
  search->needed = size_max((size_t)(SURVEY_ALPHA * (double)(rows + 1)), 1);
  search->exact = region_free_count(region, search->size) == 0;
  Survey survey = {0};
  survey_run(&survey, search, region, hint, false);
  if (!search->failed && survey.peaks.count == 0)
    search_check(search, fail_unsatisfiable(search->error));
  if (!search->failed) {
    *best = (Find){survey.peaks.items[0].theta, survey.peaks.items[0].verdict};
    // Among points of equal p-value, the best-fitting one is the most telling.
    Site fitted = survey.peaks.items[0];
    if (!search->exact) local_fit(search, region, &fitted, 1e-10);
    if (fitted.verdict.count >= best->verdict.count && isfinite(fitted.verdict.margin))
      *best = (Find){fitted.theta, fitted.verdict};
    if (!search->exact) raise_from_survey(search, region, &survey, best);
  }
  survey_free(&survey);
  return !search->failed;
}

static bool run_test(const Problem *problem, const Null *null, const SearchOptions *options,
                     Arena *arena, TestResult *result, Error *error) {
  Search search;
  Find best = {0};
  Targets targets = {null->readers, null->reader_count};
  bool found = search_open(&search, problem, &options->depth, targets, problem->control, error) &&
               maximise(&search, &null->region, options->start, &best);
  if (found)
    *result = (TestResult){
        .p = (double)(best.verdict.count + 1) / (double)(problem->simulator.rows + 1),
        .theta = arena_copy(arena, best.theta.at, search.size, sizeof(double), error),
        .evaluations = search.evaluations,
        .depth = ranker_name(&search.ranker),
    };
  search_close(&search);
  return found && result->theta;
}

bool infer_test(const Problem *problem, const Constraint *null, size_t constraint_count,
                const SearchOptions *options, Arena *arena, TestResult *result, Error *error) {
  if (!search_check_problem(problem, error)) return false;
  Null opened = {0};
  region_whole(&opened.region, problem);
  bool done = true;
  for (size_t i = 0; i < constraint_count && done; i++)
    done = add_constraint(&opened, problem, &null[i], error);
  done = done && run_test(problem, &opened, options, arena, result, error);
  for (size_t i = 0; i < opened.reader_count; i++) reader_close(&opened.readers[i]);
  control_report(problem->control, NULL, 0, 0);
  return done;
}
