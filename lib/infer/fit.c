// Gauss-Newton on the gap between the observed release and the cloud's mean. The yardstick is held
// still within each step, so nothing is gained by inflating the cloud.
#include "infer/local.h"

#include <math.h>

#include "infer/matrix.h"
#include "infer/stencil.h"

// A gain below this share of the misfit is too small to pursue.
static const double SMALL_SHARE = 0.003;
// A fit stops within this squared distance of a known peak.
static const double ARRIVED = 2;
static const double LEAST_DAMPING = 1e-8, MOST_DAMPING = 100;

enum { MOST_ROUNDS = 40, MOST_CUTS = 5, MOST_LENGTHS = 60 };

// Looks along the move for a smaller misfit, and returns the length that gave one, or 0. Where the
// cloud does not move at all, as under a saturated clamp, it bisects for the edge of that plain.
static double follow(Search *search, const Moves *moves, const double *move, Site *site,
                     double misfit) {
  double flat = 0, worse = INFINITY, length = 1;
  Point previous = site->theta;
  for (int tries = 0; tries < MOST_LENGTHS && (flat > 0 || tries <= MOST_CUTS); tries++) {
    Point theta = moves_end(moves, move, length);
    if (point_equal(&theta, &previous, search->size)) break;
    previous = theta;
    double found = INFINITY;
    if (isfinite(region_try(search, moves->region, site, theta).margin))
      found = stencil_gap(search->stencil, &search->latest->cloud, search->stencil->sides[0]);
    if (found < misfit * (1 - 1e-6)) {
      search_adopt(search, site);
      return length;
    }
    *(found <= misfit * (1 + 1e-6) ? &flat : &worse) = length;
    length = isinf(worse) ? 4 * length : flat > 0 ? (flat + worse) / 2 : length / 4;
  }
  return 0;
}

// Takes one step, and returns its gain in misfit, or 0.
static double improve(Search *search, const Region *region, Site *site, double enough,
                      double *damping) {
  const Stencil *stencil = search->stencil;
  size_t size = search->size, releases = stencil->releases;
  double misfit = vector_dot(stencil->gap, stencil->gap, releases);
  Point cost, move;
  for (size_t j = 0; j < size; j++)
    cost.at[j] = -2 * vector_dot(&stencil->shifts[j * releases], stencil->gap, releases);
  for (; *damping < MOST_DAMPING && !search->failed; *damping = larger(*damping * 100, 1e-3)) {
    Moves moves;
    moves_prepare(&moves, search, region, site, &site->theta, *damping);
    moves_fix_integers(&moves, cost.at);
    moves_cheapest(&moves, cost.at, move.at);
    double promised =
        -vector_dot(cost.at, move.at, size) - matrix_form(site->metric, move.at, size);
    if (!(promised > enough + smaller(enough, SMALL_SHARE) * misfit)) return 0;
    double length = follow(search, &moves, move.at, site, misfit);
    if (length == 0) continue;
    *damping = length < 1 ? larger(*damping * 10, 1e-5) : larger(*damping / 30, LEAST_DAMPING);
    return misfit - stencil_gap(stencil, &search->kept->cloud, stencil->sides[0]);
  }
  return 0;
}

void local_fit(Search *search, const Region *region, Site *site, double enough) {
  if (!search_visit(search, site)) return;
  double damping = LEAST_DAMPING;
  for (int round = 0, slow = 0; round < MOST_ROUNDS && slow < 5 && !search->failed; round++) {
    stencil_measure_mean(search, region, site);
    const Stencil *stencil = search->stencil;
    double misfit = vector_dot(stencil->gap, stencil->gap, stencil->releases);
    double gain = improve(search, region, site, enough, &damping);
    if (gain == 0 || (misfit < 10 && misfit - gain < 5 * enough)) return;
    if (search->known && site_distance(search->known, &site->theta, search->size) < ARRIVED) return;
    slow = gain < 10 * SMALL_SHARE * misfit ? slow + 1 : 0;
  }
}
