// A march ends at the first gap in the set, on the first peak that it meets. The challenges look
// for what it may have passed by: other peaks, other islands, and specks.
#include "infer/end.h"

#include <math.h>

#include "infer/local.h"
#include "infer/matrix.h"

// A miss by this share of the end's reach would matter.
static const double MATERIAL = 0.01;
// The shares between which the valley is scanned, unless so many thresholds are lacking before.
static const double FIRST_LOOK = 0.15, LAST_LOOK = 100, STEEP = 20;
// A flat valley can go on in a ridge too thin for secants to see.
static const Patience ALONG_FLAT = {.least = 60, .most = 900, .near = 0.03};

enum { MOST_CHALLENGES = 200 };

// The level this share of the end's reach past it.
static double past_by(const End *end, double share) {
  return end->level + larger(share * end_reach(end), end_gap_at(end, end->level));
}

// Whether a look this far past the end lacks little margin, and under half of what it would in a
// quadratic valley. Any ripple in so flat a valley can be accepted.
static bool is_flat(Verdict verdict, double share) {
  double quadratic = verdict.threshold * share * (2 + share);
  return -verdict.margin < smaller(quadratic / 2, 2 + verdict.threshold);
}

// Settles past the end. With `in_passing`, spares the climb if the best fit of the mean is far off.
static bool look_past(End *end, double share, bool in_passing, Site *site) {
  Search *search = end->search;
  Region region;
  site->verdict.margin = -INFINITY;
  if (!end_beyond(end, past_by(end, share), &region)) return false;
  if (!in_passing || search->ranker.kind == DEPTH_CUSTOM)
    return local_settle(search, &region, site);
  if (!region_enter(search, &region, site, &site->theta)) return false;
  local_fit(search, &region, site, 10 * LOCAL_CLOSE);
  // Under another depth, the best fit of the mean may lie some way from the floor.
  bool near = search->ranker.kind == DEPTH_MAHALANOBIS ? is_flat(site->verdict, INFINITY)
                                                       : verdict_is_near(site->verdict);
  return near && local_climb(search, &region, site);
}

// Follows the floor of the valley past the end, where the set may resume: in short strides where it
// is flat, in long ones where it rises, and at last to the declared bound.
static bool scan_valley(End *end, Site *site) {
  *site = end->witness;
  if (look_past(end, FIRST_LOOK, false, site)) return true;
  bool flat = end->flat = is_flat(site->verdict, FIRST_LOOK);
  if (flat) *site = end->witness;
  for (double share = flat ? MATERIAL : 3 * FIRST_LOOK; share < LAST_LOOK;) {
    if (look_past(end, share, !flat, site)) return true;
    if (end_level_at(end, &site->theta) >= end_ceiling(end)) return false;
    if (site->verdict.margin < -STEEP * (1 + site->verdict.threshold)) break;
    flat = is_flat(site->verdict, larger(share, FIRST_LOOK));
    share *= !flat ? 3 : share < 1 ? 1.3 : 1.15;
  }
  return look_past(end, LAST_LOOK * LAST_LOOK, true, site);
}

// Settles from elsewhere. The peak is the best point that is known past the end.
static bool challenge_afar(End *end, const Region *past, const Site *peak, Site *site) {
  Search *search = end->search;
  if (scan_valley(end, site)) return true;
  search->known = isinf(peak->verdict.margin) ? NULL : peak;
  bool found = survey_revisit(end->survey, search, past, site);
  for (size_t i = 1; i < end->survey->peaks.count && !found; i++) {
    *site = end->survey->peaks.items[i];
    found = local_settle(search, past, site);
  }
  search->known = NULL;
  return found;
}

// Specks just past the end hardly matter, so the long searches are for those farther out. They go
// on outward for as long as they come near.
static bool wander_past(End *end, const Region *past, Site *site) {
  Search *search = end->search;
  Patience patience = local_patience(search, past, site);
  if (end->flat && patience.most < ALONG_FLAT.most && search->size <= 3) patience = ALONG_FLAT;
  Site outer = *site;
  for (int times = 1; times * MATERIAL < 1; times *= 4) {
    double share = times * MATERIAL / (end->coarseness > 1 ? 2 : 1);
    Region farther;
    size_t before = search->evaluations;
    // In a flat valley nothing would keep a wanderer from straying far past the level.
    double last = end->flat ? past_by(end, 4 * share) : INFINITY;
    if (!end_between(end, past_by(end, share), last, &farther) ||
        !region_enter(search, &farther, &outer, &outer.theta) || !search_visit(search, &outer))
      break;
    if (local_wander(search, &farther, &outer, patience)) {
      *site = outer;
      return true;
    }
    bool came_near = search->evaluations - before > patience.least + 1;
    if (!came_near && (end->coarseness == 1 || share > 4 * MATERIAL || search->size > 3)) break;
  }
  patience.most = patience.least;
  return end->coarseness == 1 && local_wander(search, past, site, patience);
}

// The levels at which the costly challenges last failed. They are repeated only when the end has
// moved a fair way since.
typedef struct Failures {
  double afar, restart;
} Failures;

// Looks for an accepted point past the end, and leaves the site at it.
static bool find_past(End *end, Failures *failures, Site *site) {
  Search *search = end->search;
  double level = end->level, reach = end_reach(end);
  Region past;
  *site = end->witness;
  if (!end_beyond(end, level + end_gap_at(end, level), &past)) return false;
  if (local_settle(search, &past, site)) return true;
  Site peak = *site;
  end->stuck = isinf(peak.verdict.margin);
  if (!end->stuck && level - failures->restart > 0.05 * reach) {
    failures->restart = level;
    if (local_restart(search, &past, site)) return true;
    peak = *site;
  }
  if (level - failures->afar > 0.25 * reach) {
    if (challenge_afar(end, &past, &peak, site)) return true;
    failures->afar = level;
  }
  if (end->stuck) return false;
  end->refuter = peak.theta;
  *site = peak;
  return wander_past(end, &past, site);
}

bool end_challenge(End *end) {
  end_absorb(end, &end->witness);
  if (end_is_final(end) || !(end->level > end->challenged)) return false;
  Failures failures = {-INFINITY, -INFINITY};
  for (int round = 0; round < MOST_CHALLENGES && !end_is_final(end); round++) {
    double level = end->level, gap = end_gap_at(end, level);
    Site site;
    bool found = find_past(end, &failures, &site);
    end_absorb(end, found ? &site : &end->witness);
    if (!found && end->level < level + gap) break;
    end_march_from(end, end->witness, 4 * gap);
  }
  end->challenged = end->level + end_gap_at(end, end->level);
  return true;
}
