#include "infer/region.h"

#include <float.h>
#include <math.h>

#include "infer/matrix.h"

// The cost of leaving a band by one step, against about 1 for any other move of that size.
static const double BAND_COST = 1e5;
// The share of a step over which a derived quantity's slope is taken.
static const double SECANT = 1e-4;
// A move aims this share of the quantity's terms inside a band, so that rounding leaves it there.
static const double INSET = 1e-12;
// In steps: how closely a band of no width must be met.
static const double EXACT = 1e-11;
// Missing it by this share of its value is never rounding, unless that value is nearly 0.
static const double PLAIN_MISS = 1e-3, NEARLY_ZERO = 1e-6;
// Keeps a parameter that the metric cannot see from moving for no reason.
static const double ENTRY_DAMPING = 1e-7;

enum { MOST_CORRECTIONS = 40 };

void region_whole(Region *region, const Problem *problem) {
  region->band_count = 0;
  for (size_t j = 0; j < problem->parameter_count; j++) {
    region->lower.at[j] = -REGION_HORIZON;
    region->upper.at[j] = REGION_HORIZON;
    region_limit(region, problem, j, problem->parameters[j].lower, problem->parameters[j].upper);
  }
}

bool region_limit(Region *region, const Problem *problem, size_t parameter, double lower,
                  double upper) {
  bool integer = problem->parameters[parameter].integer;
  double *least = &region->lower.at[parameter], *most = &region->upper.at[parameter];
  *least = larger(*least, integer ? ceil(lower) : lower);
  *most = smaller(*most, integer ? floor(upper) : upper);
  return *least <= *most;
}

bool region_require(Region *region, const Problem *problem, const Reader *reader, double lower,
                    double upper) {
  if (!reader->quantity->derive)
    return region_limit(region, problem, reader->quantity->parameter, lower, upper);
  region->bands[region->band_count++] = (Band){reader, lower, upper};
  return lower <= upper;
}

size_t region_free_count(const Region *region, size_t size) {
  size_t count = 0;
  for (size_t j = 0; j < size; j++) count += region_frees(region, j);
  return count;
}

static bool band_holds(const Band *band, double value, double change_per_step) {
  if (band->lower < band->upper || isinf(value))
    return value >= band->lower && value <= band->upper;
  // At a jump or a pole the slope is boundless, and would excuse any miss.
  double miss = fabs(value - band->lower), size = fabs(band->lower);
  if (size > NEARLY_ZERO && miss > PLAIN_MISS * size) return false;
  return miss <= EXACT * change_per_step + 8 * DBL_EPSILON * fabs(value);
}

// The length of the band's slopes at theta. Outside the band the secants widen until they see a
// change, which finds the way across a quantity that has steps.
static double band_slopes(Search *search, const Region *region, const Band *band, const Site *site,
                          const Point *theta, double value, Point *slopes) {
  Point steps = site->steps;
  for (size_t j = 0; j < search->size; j++)
    if (!region_frees(region, j)) steps.at[j] = 0;
  double length = 0, share = SECANT;
  int tries = band_holds(band, value, 0) ? 1 : 20;
  for (; tries > 0 && length == 0 && !search->failed; tries--, share *= 4) {
    if (!search_check(search, reader_slopes(band->reader, search->problem, theta, &steps, share,
                                            slopes, search->error)))
      return 0;
    for (size_t j = 0; j < search->size; j++) length = hypot(length, slopes->at[j]);
  }
  return length;
}

// A band becomes one more variable, bounded by the band, that the quantity's change must follow.
static void add_band(Moves *moves, Search *search, size_t index) {
  const Band *band = &moves->region->bands[index];
  Quadratic *quadratic = &moves->quadratic;
  size_t own = search->size + index, size = quadratic->size;
  Point slopes;
  double value = search_read(search, band->reader, &moves->origin);
  double length =
      band_slopes(search, moves->region, band, moves->site, &moves->origin, value, &slopes);
  quadratic->lower[own] = quadratic->upper[own] = 0;
  if (length == 0 || !isfinite(value)) return;
  double magnitude = fabs(value);
  for (size_t j = 0; j < search->size; j++)
    magnitude += fabs(slopes.at[j] * moves->origin.at[j] / moves->site->steps.at[j]);
  double inset = smaller(INSET * magnitude, (band->upper - band->lower) / 2) / length;
  quadratic->lower[own] =
      clamped((band->lower - value) / length + inset, -REGION_HORIZON, REGION_HORIZON);
  quadratic->upper[own] =
      clamped((band->upper - value) / length - inset, quadratic->lower[own], REGION_HORIZON);
  double row[QUADRATIC_MAX_SIZE] = {0};
  for (size_t j = 0; j < search->size; j++) row[j] = slopes.at[j] / length;
  row[own] = -1;
  for (size_t j = 0; j < size; j++)
    for (size_t k = 0; k < size; k++)
      quadratic->hessian[j * size + k] += BAND_COST * row[j] * row[k];
}

void moves_prepare(Moves *moves, Search *search, const Region *region, const Site *site,
                   const Point *origin, double damping) {
  moves->problem = search->problem;
  moves->region = region;
  moves->site = site;
  moves->origin = *origin;
  Quadratic *quadratic = &moves->quadratic;
  size_t count = search->size, size = quadratic->size = count + region->band_count;
  quadratic->factored = 0;
  memset(quadratic->x, 0, size * sizeof(double));
  memset(quadratic->hessian, 0, size * size * sizeof(double));
  for (size_t j = 0; j < count; j++) {
    memcpy(&quadratic->hessian[j * size], &site->metric[j * count], count * sizeof(double));
    quadratic->hessian[j * size + j] += damping;
    quadratic->lower[j] = (region->lower.at[j] - origin->at[j]) / site->steps.at[j];
    quadratic->upper[j] = (region->upper.at[j] - origin->at[j]) / site->steps.at[j];
  }
  for (size_t i = 0; i < region->band_count; i++) add_band(moves, search, i);
}

void moves_cheapest(Moves *moves, const double *cost, double *move) {
  size_t count = moves->problem->parameter_count;
  double gradient[QUADRATIC_MAX_SIZE];
  for (size_t j = 0; j < moves->quadratic.size; j++) gradient[j] = j < count ? cost[j] : 0;
  quadratic_minimise(&moves->quadratic, gradient);
  for (size_t j = 0; j < count; j++) move[j] = moves->quadratic.x[j];
}

void moves_fix_integers(Moves *moves, const double *cost) {
  for (size_t j = 0; j < moves->problem->parameter_count; j++) {
    if (!moves->problem->parameters[j].integer || !region_frees(moves->region, j)) continue;
    Point move = {0};
    moves_cheapest(moves, cost, move.at);
    double origin = moves->origin.at[j], step = moves->site->steps.at[j];
    moves->quadratic.lower[j] = moves->quadratic.upper[j] =
        (round(origin + move.at[j] * step) - origin) / step;
  }
}

Point moves_end(const Moves *moves, const double *move, double length) {
  Point end = moves->origin;
  for (size_t j = 0; j < moves->problem->parameter_count; j++) {
    double lower = moves->region->lower.at[j], upper = moves->region->upper.at[j];
    double step = moves->site->steps.at[j], steps = isnan(move[j]) ? 0 : length * move[j];
    // Comparing in steps puts a move that a bound has stopped exactly on that bound.
    if (steps <= (lower - end.at[j]) / step)
      end.at[j] = lower;
    else if (steps >= (upper - end.at[j]) / step)
      end.at[j] = upper;
    else
      end.at[j] = clamped(end.at[j] + steps * step, lower, upper);
    if (moves->problem->parameters[j].integer) end.at[j] = round(end.at[j]);
  }
  return end;
}

static bool box_holds(const Problem *problem, const Region *region, const Point *theta) {
  for (size_t j = 0; j < problem->parameter_count; j++) {
    double value = theta->at[j];
    if (!(value >= region->lower.at[j] && value <= region->upper.at[j])) return false;
    if (problem->parameters[j].integer && value != round(value)) return false;
  }
  return true;
}

// The nearest point, if the bands were straight. Without bands, theta may lie outside the box.
static Point correct(Search *search, const Region *region, const Site *site, const Point *theta,
                     double length) {
  Moves moves;
  Point no_cost = {0}, move = {0};
  moves_prepare(&moves, search, region, site, theta, ENTRY_DAMPING);
  moves_fix_integers(&moves, no_cost.at);
  moves_cheapest(&moves, no_cost.at, move.at);
  return moves_end(&moves, move.at, length);
}

// How far theta is outside the bands, in the given units. It is 0 only when all of them hold.
static double violation(Search *search, const Region *region, const Point *theta,
                        const double *units) {
  double total = 0;
  for (size_t i = 0; i < region->band_count; i++) {
    const Band *band = &region->bands[i];
    double value = search_read(search, band->reader, theta);
    if (!band_holds(band, value, units[i]))
      total +=
          fabs(value - clamped(value, band->lower, band->upper)) / (units[i] > 0 ? units[i] : 1);
  }
  return isnan(total) ? INFINITY : total;
}

bool region_holds(Search *search, const Region *region, const Point *theta) {
  Point units = {0};
  return box_holds(search->problem, region, theta) &&
         violation(search, region, theta, units.at) == 0;
}

// Newton's method, with its step cut back until it brings theta closer to the bands.
static bool enter_bands(Search *search, const Region *region, const Site *site, Point *theta) {
  Point units = {0}, slopes;
  double length = 1, outside = 0;
  for (int round = 0; round < MOST_CORRECTIONS && length > 1e-4 && !search->failed; round++) {
    for (size_t i = 0; i < region->band_count && length == 1; i++) {
      const Band *band = &region->bands[i];
      double value = search_read(search, band->reader, theta);
      units.at[i] = band_slopes(search, region, band, site, theta, value, &slopes);
    }
    if (length == 1) outside = violation(search, region, theta, units.at);
    Point next = correct(search, region, site, theta, length);
    double next_outside = violation(search, region, &next, units.at);
    if (next_outside > 0 && point_equal(&next, theta, search->size)) return false;
    if (next_outside <= outside) *theta = next;
    if (next_outside == 0) return true;
    length = next_outside <= outside ? 1 : length / 3;
  }
  return false;
}

bool region_enter(Search *search, const Region *region, const Site *site, Point *theta) {
  if (!box_holds(search->problem, region, theta)) {
    Region box;
    box.lower = region->lower;
    box.upper = region->upper;
    box.band_count = 0;
    *theta = correct(search, &box, site, theta, 1);
  }
  return region->band_count == 0 || region_holds(search, region, theta) ||
         enter_bands(search, region, site, theta);
}

Verdict region_try(Search *search, const Region *region, const Site *site, Point theta) {
  if (region_enter(search, region, site, &theta)) return search_try(search, &theta);
  return (Verdict){.margin = -INFINITY};
}
