// Starts over around a peak, along the directions in which it is broadest.
#include "infer/local.h"

#include <math.h>

#include "infer/matrix.h"

// How far a restart begins from the peak, in the metric, and what bounds that where it is flat.
static const double RESTART_DISTANCE = 1.7, RESTART_DAMPING = 1e-5;

// Whether the region, rather than a declared bound, keeps parameter j where it is.
static bool is_held(const Search *search, const Region *region, const Site *site, size_t j) {
  const Parameter *parameter = &search->problem->parameters[j];
  double value = site->theta.at[j];
  return !region_frees(region, j) ||
         (value > parameter->lower && value < parameter->upper &&
          (value == region->lower.at[j] || value == region->upper.at[j]));
}

// The move of one unit in the metric that changes parameter j the most.
static Point longest_move(const Search *search, const Region *region, const Site *site, size_t j) {
  size_t size = search->size;
  double factor[INFER_MAX_PARAMETERS * INFER_MAX_PARAMETERS];
  for (size_t a = 0; a < size; a++) {
    for (size_t b = 0; b < size; b++) factor[a * size + b] = site->metric[a * size + b];
    factor[a * size + a] += is_held(search, region, site, a) ? 1e12 : RESTART_DAMPING;
  }
  matrix_factor(factor, size);
  Point move = {0};
  move.at[j] = 1;
  matrix_solve(factor, move.at, size);
  double length = sqrt(move.at[j]);
  for (size_t a = 0; a < size; a++) move.at[a] /= length;
  return move;
}

// Settles from the peak moved `length` along the move. An integer parameter j is held where that
// puts it at first, or the climb would round it straight back.
static void restart(Search *search, const Region *region, Site *site, size_t j, const Point *move,
                    double length) {
  Point peak = site->theta;
  site->theta = site_moved(site, move, length, search->size);
  Region held = *region;
  if (search->problem->parameters[j].integer) {
    double whole = round(site->theta.at[j]);
    if (!region_limit(&held, search->problem, j, whole, whole)) return;
  }
  if (region_enter(search, &held, site, &site->theta) && site->theta.at[j] != peak.at[j])
    local_settle(search, &held, site);
}

bool local_restart(Search *search, const Region *region, Site *site) {
  const Site peak = *site;
  for (size_t j = 0; j < search->size; j++) {
    if (is_held(search, region, &peak, j)) continue;
    Point move = longest_move(search, region, &peak, j);
    // Other depths let the parameters range farther than Mahalanobis's, over more peaks.
    if (search->ranker.kind != DEPTH_MAHALANOBIS) local_sweep(search, region, &peak, &move, site);
    if (verdict_accepts(site->verdict)) return true;
    double unit = 1 / (move.at[j] * peak.steps.at[j]);
    bool integer = search->problem->parameters[j].integer;
    const double lengths[] = {RESTART_DISTANCE, -RESTART_DISTANCE, unit, -unit,
                              2 * unit,         -2 * unit};
    for (size_t i = 0; i < (integer ? COUNT_OF(lengths) : 2) && !search->failed; i++) {
      Site other = peak;
      other.verdict.margin = -INFINITY;
      search->known = &peak;
      restart(search, region, &other, j, &move, lengths[i]);
      search->known = NULL;
      if (other.verdict.margin > site->verdict.margin) *site = other;
      if (verdict_accepts(site->verdict)) return true;
    }
  }
  return false;
}
