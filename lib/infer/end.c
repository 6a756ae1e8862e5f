#include "infer/end.h"

#include <math.h>

#include "infer/local.h"
#include "infer/matrix.h"

// The default tolerance, as a share of the distance from the best-fitting point.
static const double DEFAULT_TOLERANCE = 1e-3;
// Where the model has steps, specks move an end many times, so the tolerance is this much wider
// until the last march.
static const double ROUGH_COARSENESS = 10;
// A bound is tested by moving it in by this share of the set's reach from it.
static const double CLEARANCE = 0.05;
// An end that is accepted this many times its own scale away is infinite.
static const double ENDLESS = 1e9;

const Parameter *end_parameter(const End *end) {
  const Quantity *quantity = end->reader->quantity;
  return quantity->derive ? NULL : &end->search->problem->parameters[quantity->parameter];
}

double end_ceiling(const End *end) {
  const Parameter *own = end_parameter(end);
  return !own ? INFINITY : end->sign > 0 ? own->upper : -own->lower;
}

double end_level_at(const End *end, const Point *theta) {
  return end->sign * search_read(end->search, end->reader, theta);
}

static Point slopes_at(const End *end, const Site *site) {
  Search *search = end->search;
  Point slopes = {0};
  if (!search->failed)
    search_check(search, reader_slopes(end->reader, search->problem, &site->theta, &site->steps,
                                       0.1, &slopes, search->error));
  return slopes;
}

double end_scale_at(const End *end, const Site *site) {
  Point slopes = slopes_at(end, site);
  double scale = 0;
  for (size_t j = 0; j < end->search->size; j++) scale = hypot(scale, 2 * slopes.at[j]);
  return scale > 0 ? scale : larger(fabs(end->centre), 1e-3) * 1e-3;
}

double end_reach(const End *end) {
  const Site *site = &end->witness;
  size_t size = end->search->size;
  double factor[INFER_MAX_PARAMETERS * INFER_MAX_PARAMETERS];
  memcpy(factor, site->metric, size * size * sizeof *factor);
  for (size_t j = 0; j < size; j++) factor[j * size + j] += 1e-9;
  matrix_factor(factor, size);
  Point slopes = slopes_at(end, site);
  matrix_solve_lower(factor, slopes.at, size);
  double local =
      1.5 * sqrt(larger(site->verdict.threshold, 1) * vector_dot(slopes.at, slopes.at, size));
  double whole = larger(end->level - end->centre, end->scale);
  return local > 0 ? smaller(local, whole) : whole;
}

double end_gap_at(const End *end, double level) {
  const Parameter *own = end_parameter(end);
  if (own && own->integer) return 1;
  double tolerance =
      end->coarseness * DEFAULT_TOLERANCE * larger(fabs(level - end->centre), 1e-3 * end->scale);
  double room = smaller(fabs(level), end_ceiling(end) - level);
  tolerance = clamped(10 * end->coarseness * DEFAULT_TOLERANCE * room, 1e-9 * tolerance, tolerance);
  if (end->tolerance > 0 && end->coarseness == 1) tolerance = smaller(tolerance, end->tolerance);
  return larger(tolerance / 2, 1e-15 * fabs(level));
}

bool end_between(const End *end, double level, double last, Region *region) {
  const Problem *problem = end->search->problem;
  region_whole(region, problem);
  level = smaller(level, end_ceiling(end));
  return end->sign > 0 ? region_require(region, problem, end->reader, level, last)
                       : region_require(region, problem, end->reader, -last, -level);
}

void end_absorb(End *end, const Site *near) {
  const Search *search = end->search;
  const Find *best = NULL;
  for (; end->seen < search->accepted.count; end->seen++) {
    const Find *find = &search->accepted.items[end->seen];
    double level = end_level_at(end, &find->theta);
    if (!(level > end->level)) continue;
    end->level = level;
    best = find;
  }
  if (!best) return;
  if (near != &end->witness) end->witness = *near;
  end->witness.theta = end->refuter = best->theta;
  end->witness.verdict = best->verdict;
  end->unbounded = isinf(end_ceiling(end)) &&
                   end->level - end->centre > ENDLESS * larger(end->scale, fabs(end->centre));
}

bool end_is_final(const End *end) {
  return end->search->failed || end->unbounded || end->level >= end_ceiling(end);
}

End end_start(Search *search, const Survey *survey, const Reader *reader, double sign,
              double tolerance) {
  const Site *best = &survey->peaks.items[0];
  End end = {search,
             survey,
             reader,
             sign,
             tolerance,
             .level = -INFINITY,
             .challenged = -INFINITY,
             .witness = *best,
             .refuter = best->theta};
  double centre = end_level_at(&end, &best->theta);
  end.centre = isfinite(centre) ? centre : 0;
  end.scale = end_scale_at(&end, best);
  end.coarseness = survey->rough ? ROUGH_COARSENESS : 1;
  return end;
}

// Whether the quantity takes only whole values. A derived one is taken to, if it does so on both
// sides of the end.
static bool is_whole(const End *end) {
  const Parameter *own = end_parameter(end);
  if (own) return own->integer;
  double past = end_level_at(end, &end->refuter);
  return end->level == round(end->level) && past == round(past);
}

double end_value(const End *end) {
  if (end->unbounded) return end->sign * INFINITY;
  double outward = is_whole(end) ? 0 : end_gap_at(end, end->level);
  // Rounding must not give a quantity a sign that it never has.
  if (end->stuck && end->level <= 0) outward = smaller(outward, -end->level);
  return end->sign * smaller(end->level + outward, end_ceiling(end)) + 0.0;
}

// Whether the end would be lost if parameter j had to keep clear of the bound on this side.
static bool holds_back(End *end, size_t j, bool upper) {
  Search *search = end->search;
  const Parameter *parameter = &search->problem->parameters[j];
  double bound = upper ? parameter->upper : parameter->lower, reach = 0;
  for (size_t i = 0; i < search->accepted.count; i++)
    reach = larger(reach, fabs(search->accepted.items[i].theta.at[j] - bound));
  double clearance = larger(end->witness.steps.at[j], CLEARANCE * reach);
  double nearest = parameter_shift(parameter, bound, upper ? -clearance : clearance);
  Region region;
  Site site = end->witness;
  return !end_beyond(end, end->level - (is_whole(end) ? 0 : end_gap_at(end, end->level)),
                     &region) ||
         !region_limit(&region, search->problem, j, upper ? -INFINITY : nearest,
                       upper ? nearest : INFINITY) ||
         !local_settle(search, &region, &site);
}

static void find_nuisance_limits(End *end, size_t j, Limits *limits) {
  const Parameter *parameter = &end->search->problem->parameters[j];
  if (parameter->lower == parameter->upper) return;
  double value = end->refuter.at[j], best = end->survey->peaks.items[0].theta.at[j];
  double close = parameter->integer ? 0 : 0.02 * end->witness.steps.at[j];
  if (end->stuck) close = larger(close, 4 * DEFAULT_TOLERANCE * fabs(value - best));
  if (value - parameter->lower <= close && holds_back(end, j, false)) limits->lower = true;
  if (parameter->upper - value <= close && holds_back(end, j, true)) limits->upper = true;
}

void end_find_limits(End *end, Limits *limits) {
  const Quantity *quantity = end->reader->quantity;
  if (end->unbounded) return;
  if (!quantity->derive && end->sign * end_value(end) >= end_ceiling(end)) {
    const Parameter *own = &end->search->problem->parameters[quantity->parameter];
    Limits *limit = &limits[quantity->parameter];
    if (own->lower < own->upper) *(end->sign > 0 ? &limit->upper : &limit->lower) = true;
    return;
  }
  for (size_t j = 0; j < end->search->size; j++)
    if (quantity->derive || j != quantity->parameter) find_nuisance_limits(end, j, &limits[j]);
}
