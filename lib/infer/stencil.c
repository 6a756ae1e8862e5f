#include "infer/stencil.h"

#include <math.h>

#include "infer/lanes.h"
#include "infer/matrix.h"
#include "infer/order.h"

// A step should move the cloud by this much of its spread, give or take a factor.
static const double MOVEMENT = 0.5, LEEWAY = 2;
// A movement below this is rounding.
static const double STILL = 1e-9;
// The yardstick's standard deviation is at least this share of the gap.
static const double SOFTENING = 0.01;

enum { MOST_TRIES = 16 };

// What one trial beside the site shows, less what the site's does: the mean's shift, then the aimed
// coordinates, then the observed score, then the contenders' leads.
typedef struct Layout {
  size_t aimed, observed, leads, end;
} Layout;

static Layout layout_of(size_t releases, size_t contenders) {
  size_t observed = releases + INFER_MAX_PARAMETERS;
  return (Layout){releases, observed, observed + 1, observed + 1 + contenders};
}

Stencil *stencil_create(const Problem *problem, Arena *arena, Error *error) {
  Stencil *stencil = ARENA_NEW(arena, Stencil, 1, error);
  if (!stencil) return NULL;
  size_t releases = problem->release_count, size = problem->parameter_count;
  size_t stride = size_round_up(problem->simulator.rows + 1, LANES);
  *stencil = (Stencil){
      .releases = releases,
      .units = ARENA_NEW(arena, double, releases, error),
      .factor = ARENA_NEW(arena, double, releases *releases, error),
      .gap = ARENA_NEW(arena, double, releases, error),
      .shifts = ARENA_NEW(arena, double, size *releases, error),
      .rows = ARENA_NEW(arena, size_t, stride, error),
      .leads = lanes_array(arena, stride, error),
      .lead_slopes = lanes_array(arena, size * stride, error),
  };
  for (int side = 0; side < 2; side++)
    stencil->sides[side] = lanes_array(arena, layout_of(releases, stride).end, error);
  return stencil;
}

// The standard deviation of release j among the repro samples alone, softened.
static double soft_spread(const Cloud *cloud, size_t j) {
  if (cloud->spread[j] == 0) return 0;
  double members = (double)cloud->members, gap = cloud_gap(cloud, j) / cloud->spread[j];
  double own = larger(1 - gap * gap * (members - 1) / (members * members), 0);
  return cloud->spread[j] * sqrt(own + SOFTENING * SOFTENING * gap * gap);
}

static void set_yardstick(Stencil *stencil, const Cloud *cloud) {
  size_t releases = stencil->releases;
  double members = (double)cloud->members, *units = stencil->units, *gap = stencil->gap;
  for (size_t j = 0; j < releases; j++) {
    double spread = soft_spread(cloud, j);
    units[j] = spread > 0 ? spread : larger(fabs(cloud->centre[j]), 1);
    gap[j] = cloud_gap(cloud, j) / units[j];
    for (size_t k = 0; k < j; k++) {
      double covariance = -gap[j] * gap[k] * (members - 1) / (members * members);
      for (size_t a = 0; a < cloud->rank; a++)
        covariance += cloud->loadings[j * releases + a] / units[j] *
                      (cloud->loadings[k * releases + a] / units[k]);
      stencil->factor[j * releases + k] = covariance;
    }
    stencil->factor[j * releases + j] = 1 + 1e-10;
  }
  matrix_factor(stencil->factor, releases);
  stencil_gap(stencil, cloud, gap);
}

double stencil_gap(const Stencil *stencil, const Cloud *cloud, double *gap) {
  for (size_t j = 0; j < stencil->releases; j++) gap[j] = cloud_gap(cloud, j) / stencil->units[j];
  matrix_solve_lower(stencil->factor, gap, stencil->releases);
  return vector_dot(gap, gap, stencil->releases);
}

// The observed score on the scale of the margin.
static double observed_score(const Trial *trial) {
  return trial->verdict.threshold - trial->verdict.margin;
}

static void record_scores(const Stencil *stencil, const Trial *here, const Trial *there,
                          double *changes) {
  Layout layout = layout_of(stencil->releases, stencil->contenders);
  const Focus *from = &here->ranking.focus, *to = &there->ranking.focus;
  for (size_t a = 0; a < from->count; a++)
    changes[layout.aimed + a] = a < to->count ? to->coordinates.at[a] - from->coordinates.at[a] : 0;
  double observed = observed_score(there);
  changes[layout.observed] = observed - observed_score(here);
  for (size_t i = 0; i < stencil->contenders; i++)
    changes[layout.leads + i] =
        there->ranking.scores[stencil->rows[i]] - observed - stencil->leads[i];
}

// Tries the site with parameter j at `value`, and records the changes. Returns how far the cloud
// has moved, in its centre and in its spread, or infinity if the trial could not be run.
static double look(Search *search, const Site *site, size_t j, double value, double *changes) {
  const Stencil *stencil = search->stencil;
  Point theta = site->theta;
  theta.at[j] = value;
  bool scores = stencil->contenders > 0;
  if (scores ? isinf(search_try(search, &theta).margin) : !search_peek(search, &theta))
    return INFINITY;
  const Trial *here = search->kept, *there = search->latest;
  double squares = 0;
  stencil_gap(stencil, &there->cloud, changes);
  for (size_t r = 0; r < stencil->releases; r++) {
    changes[r] = stencil->gap[r] - changes[r];
    double before = soft_spread(&here->cloud, r), after = soft_spread(&there->cloud, r);
    double widening = before == after ? 0 : 4 * (after - before) / (after + before);
    squares += changes[r] * changes[r] + widening * widening;
  }
  if (scores) record_scores(stencil, here, there, changes);
  return isfinite(squares) ? sqrt(squares) : INFINITY;
}

// Looks one step to the side that has room for it, and to the other if nothing moves there.
static double look_either_way(Search *search, const Site *site, size_t j, double step,
                              double *offset) {
  const Parameter *parameter = &search->problem->parameters[j];
  double value = site->theta.at[j], movement = 0;
  double direction = parameter->upper - value >= smaller(step, value - parameter->lower) ? 1 : -1;
  for (int side = 0; side < 2 && movement < STILL; side++, direction = -direction) {
    double place = parameter_shift(parameter, value, direction * step);
    if (place == value) continue;
    *offset = place - value;
    movement = look(search, site, j, place, search->stencil->sides[0]);
  }
  return movement;
}

// Sets the site's step for parameter j, and leaves the changes in the first side. Returns the
// offset at which they were seen, or 0 if there is none.
static double find_step(Search *search, Site *site, size_t j) {
  const Parameter *parameter = &search->problem->parameters[j];
  double size = fabs(site->theta.at[j]), width = parameter->upper - parameter->lower;
  double least = parameter->integer ? 1 : larger(1e-13 * size, 1e-200);
  double too_short = 0, too_long = INFINITY, offset = 0, movement = 0;
  double step = larger(smaller(site->steps.at[j], width / 4), least);
  for (int tries = 1;; tries++) {
    movement = look_either_way(search, site, j, step, &offset);
    if (movement > MOVEMENT * LEEWAY)
      too_long = step;
    else if (movement < MOVEMENT / LEEWAY)
      too_short = step;
    else
      break;
    // A jump lies between the two. The longer step sees it, and the shorter may see nothing.
    if (tries == MOST_TRIES ||
        (too_long <= 4 * too_short && (movement >= STILL || step == too_long)))
      break;
    double most = movement >= STILL ? width / 4 : smaller(width, 1e9 * (1 + size));
    double next = step * (movement < STILL ? 16 : clamped(MOVEMENT / movement, 1e-3, 1e3));
    if (next <= too_short || next >= too_long) next = sqrt(too_short) * sqrt(too_long);
    if (too_long <= 4 * too_short) next = too_long;
    next = larger(step == too_short ? smaller(next, larger(most, step)) : next, least);
    if (parameter->integer) next = round(next);
    if (next == step) break;
    step = next;
  }
  site->steps.at[j] = step;
  return isfinite(movement) ? offset : 0;
}

// Leaves the changes at a second offset in the second side, and returns it, or 0 if there is none.
static double second_offset(Search *search, const Site *site, size_t j, double offset) {
  const Parameter *parameter = &search->problem->parameters[j];
  double value = site->theta.at[j], second = parameter_second_offset(parameter, value, offset, 0.4);
  double place = clamped(value + second, parameter->lower, parameter->upper);
  return second != 0 && isfinite(look(search, site, j, place, search->stencil->sides[1])) ? second
                                                                                          : 0;
}

// The slope at the site is the sum of the two sides' changes, each times its weight.
typedef struct Secants {
  double weights[2];
  double curvature; // of the observed score, per squared step
  double bias;      // the slope that the secants would find in the function x^2
} Secants;

static Secants measure_secants(Search *search, Site *site, size_t j, bool both_sides) {
  double offset = find_step(search, site, j), step = site->steps.at[j];
  if (offset == 0) return (Secants){0};
  double a = offset / step, b = both_sides ? second_offset(search, site, j, offset) / step : 0;
  if (b == 0) return (Secants){.weights = {1 / a, 0}, .bias = a};
  double *const *sides = search->stencil->sides;
  size_t observed = layout_of(search->stencil->releases, 0).observed;
  return (Secants){.weights = {b / (a * (b - a)), -a / (b * (b - a))},
                   .curvature = (sides[1][observed] / b - sides[0][observed] / a) / (b - a)};
}

static void combine(const Stencil *stencil, const Secants *secants, size_t first, size_t count,
                    double *slopes) {
  for (size_t i = 0; i < count; i++) slopes[i] = 0;
  for (int side = 0; side < 2; side++)
    for (size_t i = 0; i < count && secants->weights[side] != 0; i++)
      slopes[i] += secants->weights[side] * stencil->sides[side][first + i];
}

static void measure(Search *search, const Region *region, Site *site, bool scores) {
  Stencil *stencil = search->stencil;
  size_t size = search->size, releases = stencil->releases;
  const Focus *focus = &search->kept->ranking.focus;
  size_t aimed_count = scores ? focus->count : 0;
  double weight = scores ? focus->weight : 1;
  Layout layout = layout_of(releases, stencil->contenders);
  Point aimed[INFER_MAX_PARAMETERS];
  set_yardstick(stencil, &search->kept->cloud);
  for (size_t j = 0; j < size; j++) {
    Secants secants =
        region_frees(region, j) ? measure_secants(search, site, j, scores) : (Secants){0};
    double *shift = &stencil->shifts[j * releases],
           *slopes = &stencil->lead_slopes[j * stencil->stride];
    combine(stencil, &secants, 0, releases, shift);
    combine(stencil, &secants, layout.aimed, aimed_count, aimed[j].at);
    combine(stencil, &secants, layout.leads, stencil->contenders, slopes);
    for (size_t k = 0; k <= j; k++)
      site->metric[j * size + k] = site->metric[k * size + j] =
          weight * vector_dot(shift, &stencil->shifts[k * releases], releases) +
          vector_dot(aimed[j].at, aimed[k].at, aimed_count);
    // A parameter that changes the cloud's shape more than its centre bends the score by itself.
    double *own = &site->metric[j * size + j];
    if (secants.curvature > 4 * *own) *own = secants.curvature;
    for (size_t i = 0; i < stencil->contenders; i++) slopes[i] += secants.bias * *own;
  }
}

void stencil_measure_mean(Search *search, const Region *region, Site *site) {
  search->stencil->contenders = search->stencil->stride = 0;
  measure(search, region, site, false);
}

void stencil_measure_scores(Search *search, const Region *region, Site *site) {
  Stencil *stencil = search->stencil;
  const double *scores = search->kept->ranking.scores;
  size_t rows = search->problem->simulator.rows, wanted = size_min(2 * search->needed + 12, rows);
  double least = order_largest(scores, rows, wanted);
  size_t count = 0;
  for (size_t row = 0; row < rows; row++) {
    stencil->rows[count] = row;
    count += scores[row] >= least;
  }
  for (size_t i = 0; i < count; i++)
    stencil->leads[i] = scores[stencil->rows[i]] - observed_score(search->kept);
  stencil->contenders = count;
  stencil->stride = size_round_up(count, LANES);
  measure(search, region, site, true);
}
