// A confidence grid: its bounds, and the accepted points from which its cells are flooded.
#include "infer/infer.h"

#include <math.h>

#include "infer/flood.h"
#include "infer/interval.h"
#include "infer/matrix.h"
#include "infer/survey.h"

// Default bounds leave this share of the set's width free on each side.
static const double PADDING = 0.05;

static bool count_cells(const Problem *problem, size_t resolution, size_t *count, Error *error) {
  if (problem->parameter_count == 0)
    return error_set(error, "a grid needs a model with a parameter");
  if (resolution == 0) return error_set(error, "`resolution` must be at least 1");
  double cells = pow((double)resolution, (double)problem->parameter_count);
  if (cells <= INFER_MAX_CELLS) {
    *count = (size_t)round(cells);
    return true;
  }
  error_format(error, (Span){0},
               "a grid of %zu cells along each of %zu parameters is past the limit of %d cells",
               resolution, problem->parameter_count, INFER_MAX_CELLS);
  return error_help(error, "use `resolution = %.0f` or less",
                    floor(pow(INFER_MAX_CELLS + 0.5, 1 / (double)problem->parameter_count)));
}

static bool choose_bounds(const Problem *problem, const GridRequest *request, size_t j, Grid *grid,
                          Error *error) {
  const Parameter *parameter = &problem->parameters[j];
  const Interval *interval = &grid->intervals[j];
  double lower = parameter->lower, upper = parameter->upper;
  if (!interval->empty && parameter->integer && lower < upper) {
    lower = interval->lower - 0.5;
    upper = interval->upper + 0.5;
  } else if (!interval->empty) {
    double width = interval->upper - interval->lower,
           padding = isfinite(width) ? PADDING * width : 0;
    lower = larger(lower, interval->lower - padding);
    upper = smaller(upper, interval->upper + padding);
  }
  grid->lower[j] = request->lower && !isnan(request->lower[j]) ? request->lower[j] : lower;
  grid->upper[j] = request->upper && !isnan(request->upper[j]) ? request->upper[j] : upper;
  if (grid->lower[j] > grid->upper[j])
    return error_set(error, "the grid's bounds for `%s` are reversed", parameter->name);
  if (interval->empty || isfinite(grid->upper[j] - grid->lower[j])) return true;
  error_format(error, (Span){0},
               "the grid has no finite bounds for `%s`, whose interval is [%g, %g]",
               parameter->name, interval->lower, interval->upper);
  return error_help(error, "give finite `bounds` for it");
}

// Bounds that cut the set can leave parts of it that no earlier search has touched.
static void survey_within(Search *search, const Grid *grid) {
  Region region;
  region_whole(&region, search->problem);
  bool cut = false;
  for (size_t j = 0; j < search->size; j++) {
    if (!region_limit(&region, search->problem, j, grid->lower[j], grid->upper[j])) return;
    cut |= grid->lower[j] > grid->intervals[j].lower || grid->upper[j] < grid->intervals[j].upper;
  }
  if (!cut) return;
  Survey survey = {0};
  survey_run(&survey, search, &region, NULL, true);
  survey_free(&survey);
}

static bool find_grid(Search *search, const GridRequest *request, const SearchOptions *options,
                      Arena *arena, Grid *grid) {
  const Problem *problem = search->problem;
  Error *error = search->error;
  *grid = (Grid){.lower = ARENA_NEW(arena, double, search->size, error),
                 .upper = ARENA_NEW(arena, double, search->size, error),
                 .intervals = ARENA_NEW(arena, Interval, search->size, error),
                 .depth = ranker_name(&search->ranker)};
  Lattice lattice = {problem, request->resolution, 0, grid->lower, grid->upper};
  if (!grid->lower || !grid->upper || !grid->intervals ||
      !count_cells(problem, request->resolution, &lattice.cell_count, error) ||
      !interval_simultaneous(search, options, arena, grid->intervals))
    return false;
  for (size_t j = 0; j < search->size; j++)
    if (!choose_bounds(problem, request, j, grid, error)) return false;
  if (!grid->intervals[0].empty) survey_within(search, grid);
  search->task = "filling the grid";
  bool done = flood_run(&lattice, search, &options->depth, arena, grid);
  grid->evaluations = search->evaluations;
  return done;
}

bool infer_grid(const Problem *problem, const GridRequest *request, const SearchOptions *options,
                Arena *arena, Grid *result, Error *error) {
  Search search;
  bool done =
      search_open(&search, problem, &options->depth, (Targets){0}, problem->control, error) &&
      find_grid(&search, request, options, arena, result);
  search_close(&search);
  control_report(problem->control, NULL, 0, 0);
  return done;
}
