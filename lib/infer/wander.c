// Simulated annealing on the margin (Kirkpatrick, Gelatt and Vecchi 1983), in short spells, with
// moves of many sizes that are shaped by the site's metric.
#include "infer/local.h"

#include <math.h>

#include "infer/matrix.h"
#include "infer/stencil.h"

// The range of a move's length in the metric, and of the temperature at a threshold of 1.
static const double SHORTEST = 0.003, LONGEST = 2, HOTTEST = 0.15, COLDEST = 0.01;
static const double DAMPING = 1e-4;
// The share of a step over which roughness is judged, and a jump in a score too small to move an
// end.
static const double NUDGE = 0.01, SLIGHT_JUMP = 0.015;

// Within so many steps of a declared bound, this share of the moves rescales the distance to it.
static const double NEAR_BOUND = 8, TOWARD_BOUND = 0.15;

enum { SPELL = 50 };

static double between(double first, double last, double share) {
  return first * pow(last / first, share);
}

// Factors the metric, stiffened so that moves fit into the region's box.
static void shape_moves(const Search *search, const Region *region, const Site *site,
                        double *factor) {
  size_t size = search->size;
  memcpy(factor, site->metric, size * size * sizeof *factor);
  for (size_t j = 0; j < size; j++) {
    double steps = (region->upper.at[j] - region->lower.at[j]) / site->steps.at[j];
    factor[j * size + j] += DAMPING + 1 / (steps * steps + 1e-12);
  }
  matrix_factor(factor, size);
}

// Near a declared bound a model often changes with the logarithm of the distance to it.
static bool rescale_distance(Search *search, const Region *region, const Site *site, Point *theta) {
  size_t j = (size_t)(search_random(search) * (double)search->size);
  const Parameter *parameter = &search->problem->parameters[j];
  double value = theta->at[j], step = site->steps.at[j];
  double bound =
      value - parameter->lower < parameter->upper - value ? parameter->lower : parameter->upper;
  if (!region_frees(region, j) || !(fabs(value - bound) < NEAR_BOUND * step)) return false;
  double distance = step * between(1e-2, NEAR_BOUND, search_random(search));
  Region held = *region;
  value = parameter_shift(parameter, bound, bound == parameter->lower ? distance : -distance);
  return region_limit(&held, search->problem, j, value, value) &&
         region_enter(search, &held, site, theta);
}

static bool propose(Search *search, const Region *region, const Site *site, const double *factor,
                    Point *theta) {
  size_t size = search->size;
  Point move = *theta;
  if (search_random(search) < TOWARD_BOUND && rescale_distance(search, region, site, &move)) {
    *theta = move;
    return true;
  }
  for (size_t j = 0; j < size; j++) move.at[j] = search_random(search) - search_random(search);
  double length = between(SHORTEST, LONGEST, search_random(search)) * sqrt(6 / (double)size);
  matrix_solve_upper(factor, move.at, size);
  for (size_t j = 0; j < size; j++) {
    if (!region_frees(region, j)) continue;
    theta->at[j] += length * move.at[j] * site->steps.at[j];
    // Rounding at random lets even a short move change an integer.
    if (search->problem->parameters[j].integer) theta->at[j] += 1.2 * (search_random(search) - 0.5);
  }
  return region_enter(search, region, site, theta);
}

// Where many members tie, the margin can be large when the count lacks just one. A count is put on
// the margin's scale by the tail of chi-squared with 2 degrees of freedom.
static double promise(const Search *search, Verdict verdict) {
  if (verdict.count == 0) return verdict.margin;
  return larger(verdict.margin, 2 * log((double)verdict.count / (double)search->needed));
}

bool local_wander(Search *search, const Region *region, Site *site, Patience patience) {
  if (isinf(site->verdict.margin)) return false;
  double factor[INFER_MAX_PARAMETERS * INFER_MAX_PARAMETERS];
  shape_moves(search, region, site, factor);
  Find current = {site->theta, site->verdict};
  double scale = sqrt(larger(site->verdict.threshold, 0.01));
  size_t trials = patience.least;
  for (size_t trial = 0; trial < trials && !verdict_accepts(site->verdict) && !search->failed;
       trial++) {
    Point theta = current.theta;
    if (!propose(search, region, site, factor, &theta) ||
        point_equal(&theta, &current.theta, search->size))
      continue;
    Verdict verdict = search_try(search, &theta);
    double gain = promise(search, verdict) - promise(search, current.verdict);
    if (promise(search, verdict) > -patience.near * scale &&
        verdict.margin != current.verdict.margin)
      trials = size_min(trials + patience.least, patience.most);
    double temperature = scale * between(HOTTEST, COLDEST, (double)(trial % SPELL) / SPELL);
    if (gain >= temperature * log(search_random(search))) current = (Find){theta, verdict};
    if (verdict.margin > site->verdict.margin) search_adopt(search, site);
  }
  return verdict_accepts(site->verdict);
}

// The default depth has a few lone jumps of its own, near bounds, which scatter no specks.
static const double *telltale_scores(const Search *search, const Trial *trial) {
  return search->ranker.kind == DEPTH_AUTO ? trial->cloud.distances : trial->ranking.scores;
}

// Adds `weight` times the scores at `nudges` from the site to `sums`.
static bool add_nudged(Search *search, const Region *region, const Site *site, double nudges,
                       double weight, double *sums) {
  Point theta = site->theta;
  for (size_t j = 0; j < search->size; j++) {
    const Parameter *parameter = &search->problem->parameters[j];
    if (parameter->integer || !region_frees(region, j)) continue;
    double inward = parameter->upper - theta.at[j] > theta.at[j] - parameter->lower ? 1 : -1;
    theta.at[j] =
        parameter_shift(parameter, theta.at[j], inward * nudges * NUDGE * site->steps.at[j]);
  }
  if (isinf(search_try(search, &theta).margin)) return false;
  for (size_t i = 0; i < search->latest->cloud.members; i++)
    sums[i] += weight * telltale_scores(search, search->latest)[i];
  return true;
}

// Smooth scores have second differences that are small beside their first.
bool local_is_rough(Search *search, const Region *region, Site *site) {
  if (!search_visit(search, site)) return false;
  size_t members = search->kept->cloud.members;
  const double *scores = telltale_scores(search, search->kept);
  double *second = search->stencil->sides[0], first_total = 0, second_total = 0, jump = 0;
  memcpy(second, scores, members * sizeof *second);
  if (!add_nudged(search, region, site, 1, -2, second) ||
      !add_nudged(search, region, site, 2, 1, second))
    return true;
  for (size_t i = 0; i < members; i++) {
    first_total += fabs(telltale_scores(search, search->latest)[i] - scores[i]);
    second_total += fabs(second[i]);
    jump = larger(jump, fabs(second[i]));
  }
  if (first_total < 1e-9 || ranker_counts(&search->ranker)) return true;
  return second_total >= 0.1 * first_total && jump > SLIGHT_JUMP;
}

Patience local_patience(Search *search, const Region *region, Site *site) {
  size_t free = region_free_count(region, search->size);
  bool rough = local_is_rough(search, region, site);
  if (!verdict_is_near(site->verdict)) return (Patience){.least = (rough ? 16 : 4) * free};
  // In many dimensions specks are too rare for more trials to meet them.
  if (rough && free > 3) return (Patience){.least = 40, .most = 160, .near = 0.05};
  // A depth that counts is rough everywhere, but the less so the more members it counts.
  size_t fineness = ranker_counts(&search->ranker) ? search->problem->simulator.rows / 250 + 1 : 1;
  if (rough) return (Patience){.least = 150, .most = size_max(2000 / fineness, 300), .near = 0.2};
  if (search_is_unsteady(search)) return (Patience){.least = 40, .most = 600, .near = 0.015};
  return (Patience){.least = 8 * free, .most = 150 * free, .near = 0.015};
}
