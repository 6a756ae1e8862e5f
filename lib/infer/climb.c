// A trust-region ascent of the margin on its stand-in, with Levenberg's damping as the trust.
#include "infer/local.h"

#include <math.h>

#include "infer/matrix.h"
#include "infer/standin.h"

// A gain in margin below this moves an interval's end by far less than its tolerance.
static const double SMALL_GAIN = 1e-3;
// A peak is given up when the stand-in promises less than this share of what is missing.
static const double HOPELESS_SHARE = 0.1;
static const double LEAST_DAMPING = 1e-8;
// A climb stops within this squared distance of a known peak.
static const double ARRIVED = 0.1;

enum { MOST_ROUNDS = 30, MOST_ATTEMPTS = 5, MOST_DOUBLINGS = 20 };

static bool adopt_if_better(Search *search, const Region *region, Site *site, Point theta) {
  if (point_equal(&theta, &site->theta, search->size)) return false;
  if (!(region_try(search, region, site, theta).margin > site->verdict.margin)) return false;
  search_adopt(search, site);
  return true;
}

// In a curved valley a straight move runs up the side. This takes the latest trial back down, by
// undoing the part of the mean's shift that the stencil did not foresee.
static bool bend(Search *search, const Region *region, Site *site, const double *move,
                 double damping) {
  const Stencil *stencil = search->stencil;
  size_t releases = stencil->releases;
  double *surprise = stencil->sides[0];
  stencil_gap(stencil, &search->latest->cloud, surprise);
  for (size_t r = 0; r < releases; r++) {
    surprise[r] -= stencil->gap[r];
    for (size_t j = 0; j < search->size; j++)
      surprise[r] += move[j] * stencil->shifts[j * releases + r];
  }
  if (!(vector_dot(surprise, surprise, releases) > 0.05)) return false;
  Site plain = *site;
  Point cost, correction;
  for (size_t j = 0; j < search->size; j++) {
    const double *shift = &stencil->shifts[j * releases];
    cost.at[j] = -2 * vector_dot(shift, surprise, releases);
    for (size_t k = 0; k < search->size; k++)
      plain.metric[j * search->size + k] =
          vector_dot(shift, &stencil->shifts[k * releases], releases);
  }
  Moves moves;
  moves_prepare(&moves, search, region, &plain, &search->latest->theta, larger(damping, 1e-3));
  moves_fix_integers(&moves, cost.at);
  moves_cheapest(&moves, cost.at, correction.at);
  return adopt_if_better(search, region, site, moves_end(&moves, correction.at, 1));
}

// Takes one step from the latest stencil, and says whether to go on.
static bool step_up(Search *search, const Region *region, Site *site, double *damping) {
  double before = site->verdict.margin;
  for (int attempt = 0; attempt < MOST_ATTEMPTS && !search->failed; attempt++) {
    Moves moves;
    Point move;
    moves_prepare(&moves, search, region, site, &site->theta, *damping);
    double promised = standin_best_move(search, &moves, *damping, move.at) - before;
    if (!(promised > smaller(SMALL_GAIN, -before))) return false;
    size_t evaluations = search->evaluations;
    bool better = adopt_if_better(search, region, site, moves_end(&moves, move.at, 1));
    bool ran = search->evaluations > evaluations && isfinite(search->latest->verdict.margin);
    double reached = ran ? search->latest->verdict.margin : -INFINITY;
    if (better || (ran && bend(search, region, site, move.at, *damping))) {
      double ratio = (site->verdict.margin - before) / promised, length = 2;
      for (int i = 0; ratio > 1.3 && i < MOST_DOUBLINGS && !verdict_accepts(site->verdict);
           i++, length *= 2)
        if (!adopt_if_better(search, region, site, moves_end(&moves, move.at, length))) break;
      bool trusted = *damping * vector_dot(move.at, move.at, search->size) < promised / 4;
      if (ratio > 0.5) *damping = larger(*damping / 8, LEAST_DAMPING);
      double gain = larger(promised, site->verdict.margin - before);
      return !trusted || gain > -HOPELESS_SHARE * site->verdict.margin;
    }
    if (promised < -HOPELESS_SHARE * before) return false;
    // The damping that would have foreseen the shortfall, within reason.
    double shortfall = smaller(before + promised - reached, 8 * promised);
    *damping = 2 * *damping + shortfall / vector_dot(move.at, move.at, search->size);
  }
  return false;
}

// Moves to a point of the region that was accepted after the first `seen`, if there is one.
static bool adopt_find(Search *search, const Region *region, Site *site, size_t seen) {
  for (; seen < search->accepted.count; seen++) {
    const Find *find = &search->accepted.items[seen];
    if (!region_holds(search, region, &find->theta)) continue;
    site->theta = find->theta;
    site->verdict = find->verdict;
    return true;
  }
  return false;
}

bool local_climb(Search *search, const Region *region, Site *site) {
  if (!search_visit(search, site)) return false;
  double damping = LEAST_DAMPING;
  for (int round = 0; round < MOST_ROUNDS && !verdict_accepts(site->verdict); round++) {
    if (search->known && site_distance(search->known, &site->theta, search->size) < ARRIVED) break;
    size_t seen = search->accepted.count;
    stencil_measure_scores(search, region, site);
    if (adopt_find(search, region, site, seen)) break;
    if (search->failed || !step_up(search, region, site, &damping)) break;
  }
  return verdict_accepts(site->verdict);
}

bool local_settle(Search *search, const Region *region, Site *site) {
  site->verdict = (Verdict){.margin = -INFINITY};
  if (!region_enter(search, region, site, &site->theta) || !search_visit(search, site))
    return false;
  if (verdict_accepts(site->verdict)) return true;
  if (site->verdict.margin < -20 - 3 * site->verdict.threshold) {
    Site fitted = *site;
    local_fit(search, region, &fitted, LOCAL_CLOSE);
    if (fitted.verdict.margin >= site->verdict.margin) *site = fitted;
  }
  return local_climb(search, region, site);
}
