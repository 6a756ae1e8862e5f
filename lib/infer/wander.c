// Simulated annealing on the margin (Kirkpatrick, Gelatt and Vecchi 1983), in short spells, with
// moves of many sizes that are shaped by the site's metric.
#include "infer/local.h"

#include <math.h>

#include "infer/matrix.h"
#include "infer/stencil.h"

// The range of a move's length in the metric, and of the temperature at a threshold of 1.
static const double SHORTEST = 0.015, LONGEST = 1.5, HOTTEST = 0.1, COLDEST = 0.01;
static const double DAMPING = 1e-4;
// The share of a step over which roughness is judged.
static const double NUDGE = 0.01;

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

static Point propose(Search *search, const Region *region, const Site *site, const double *factor,
                     Point theta) {
  size_t size = search->size;
  Point move;
  for (size_t j = 0; j < size; j++) move.at[j] = search_random(search) - search_random(search);
  double length = between(SHORTEST, LONGEST, search_random(search)) * sqrt(6 / (double)size);
  matrix_solve_upper(factor, move.at, size);
  for (size_t j = 0; j < size; j++) {
    if (!region_frees(region, j)) continue;
    theta.at[j] += length * move.at[j] * site->steps.at[j];
    // Rounding at random lets even a short move change an integer.
    if (search->problem->parameters[j].integer) theta.at[j] += 1.2 * (search_random(search) - 0.5);
  }
  return theta;
}

bool local_wander(Search *search, const Region *region, Site *site, size_t trials) {
  if (isinf(site->verdict.margin)) return false;
  double factor[INFER_MAX_PARAMETERS * INFER_MAX_PARAMETERS];
  shape_moves(search, region, site, factor);
  Find current = {site->theta, site->verdict};
  double scale = sqrt(larger(site->verdict.threshold, 0.01));
  for (size_t trial = 0; trial < trials && !verdict_accepts(site->verdict) && !search->failed;
       trial++) {
    Point theta = propose(search, region, site, factor, current.theta);
    if (!region_enter(search, region, site, &theta) ||
        point_equal(&theta, &current.theta, search->size))
      continue;
    Verdict verdict = search_try(search, &theta);
    double temperature = scale * between(HOTTEST, COLDEST, (double)(trial % SPELL) / SPELL);
    if (verdict.margin - current.verdict.margin >= temperature * log(search_random(search)))
      current = (Find){theta, verdict};
    if (verdict.margin > site->verdict.margin) search_adopt(search, site);
  }
  return verdict_accepts(site->verdict);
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
    sums[i] += weight * search->latest->ranking.scores[i];
  return true;
}

// Smooth scores have second differences that are small beside their first.
bool local_is_rough(Search *search, const Region *region, Site *site) {
  if (!search_visit(search, site)) return false;
  size_t members = search->kept->cloud.members;
  const double *scores = search->kept->ranking.scores;
  double *second = search->stencil->sides[0], first_total = 0, second_total = 0;
  memcpy(second, scores, members * sizeof *second);
  if (!add_nudged(search, region, site, 1, -2, second) ||
      !add_nudged(search, region, site, 2, 1, second))
    return true;
  for (size_t i = 0; i < members; i++) {
    first_total += fabs(search->latest->ranking.scores[i] - scores[i]);
    second_total += fabs(second[i]);
  }
  return second_total >= 0.1 * first_total || first_total < 1e-9 ||
         search->ranker.kind == DEPTH_HALFSPACE || search->ranker.kind == DEPTH_SIMPLICIAL;
}

size_t local_patience(const Search *search, const Region *region, const Site *site, bool rough) {
  size_t free = region_free_count(region, search->size);
  if (site->verdict.margin < -10 - site->verdict.threshold) return (rough ? 16 : 4) * free;
  return rough ? 400 : 12 * free;
}
