// A march ends at the first gap in the set, on the first peak that it meets. The challenges look
// for what it may have passed by: other peaks, other islands, and specks.
#include "infer/end.h"

#include <math.h>

#include "infer/local.h"
#include "infer/matrix.h"

// A miss by this share of the distance from the best-fitting point would matter.
static const double MATERIAL = 0.01;
// The scan past the end starts at this share, and stops once this many thresholds are lacking.
static const double FIRST_LOOK = 0.15, STEEP = 20;

enum { MOST_CHALLENGES = 200 };

// The region that starts this share of the end's distance from the best-fitting point past it.
static bool past_by(const End *end, double share, Region *region) {
  double distance = larger(end->level - end->centre, end->scale);
  return end_beyond(end, end->level + larger(share * distance, end_gap_at(end, end->level)),
                    region);
}

static bool is_far_off(Verdict verdict) { return verdict.margin < -FIRST_LOOK * verdict.threshold; }

// Settles, but spares the climb where the best fit of the mean is nowhere near being accepted.
static bool look_at(Search *search, const Region *region, Site *site) {
  if (search->ranker.kind == DEPTH_CUSTOM || !is_far_off(site->verdict))
    return local_settle(search, region, site);
  site->verdict.margin = -INFINITY;
  if (!region_enter(search, region, site, &site->theta)) return false;
  local_fit(search, region, site, 10 * LOCAL_CLOSE);
  return site->verdict.margin > -1 - site->verdict.threshold / 2 &&
         local_climb(search, region, site);
}

// Follows the floor of the valley past the end, where the set may resume. The first look that finds
// the valley steep ends the scan, and gives its verdict.
static bool scan(End *end, Site *site, double share, double growth, double last_share) {
  for (; share < last_share; share *= growth) {
    Region region;
    if (!past_by(end, share, &region)) return false;
    if (look_at(end->search, &region, site)) return true;
    if (end_level_at(end, &site->theta) >= end_ceiling(end) ||
        site->verdict.margin < -STEEP * (1 + site->verdict.threshold))
      return false;
  }
  return false;
}

// A quadratic valley has lost about twice the share of its threshold by the first look. In one
// that is much flatter, any ripple can be accepted, so the looks are closer together.
static bool scan_valley(End *end, Site *site) {
  *site = end->witness;
  if (scan(end, site, FIRST_LOOK, 2, 2 * FIRST_LOOK)) return true;
  bool flat = !is_far_off(site->verdict);
  if (flat) *site = end->witness;
  if (flat ? scan(end, site, MATERIAL, 1.3, 100) : scan(end, site, 3 * FIRST_LOOK, 3, 100))
    return true;
  return end_level_at(end, &site->theta) < end_ceiling(end) && scan(end, site, 1e4, 2, 2e4);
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
  Site outer = *site;
  for (double share = end->coarseness > 1 ? MATERIAL / 2 : MATERIAL; share < 1; share *= 4) {
    Region farther;
    size_t before = search->evaluations;
    if (!past_by(end, share, &farther) || !region_enter(search, &farther, &outer, &outer.theta) ||
        !search_visit(search, &outer))
      break;
    if (local_wander(search, &farther, &outer, patience)) {
      *site = outer;
      return true;
    }
    if (search->evaluations - before <= patience.least + 1) break;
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
  double level = end->level, distance = fabs(level - end->centre);
  Region past;
  *site = end->witness;
  if (!end_beyond(end, level + end_gap_at(end, level), &past)) return false;
  if (local_settle(search, &past, site)) return true;
  Site peak = *site;
  end->stuck = isinf(peak.verdict.margin);
  if (!end->stuck && level - failures->restart > 0.05 * distance) {
    failures->restart = level;
    if (local_restart(search, &past, site)) return true;
    peak = *site;
  }
  if (level - failures->afar > 0.25 * distance) {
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
