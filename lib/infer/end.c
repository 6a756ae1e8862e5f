// An end is found by inverting tests: is any point accepted at this level or beyond?
#include "infer/end.h"

#include <math.h>

#include "infer/local.h"
#include "infer/matrix.h"

// The default tolerance, as a share of the distance from the best-fitting point.
static const double DEFAULT_TOLERANCE = 1e-3;
// Where the model has steps, specks move an end many times, so the tolerance is this much wider
// until the last march.
static const double ROUGH_COARSENESS = 10;
// An end that is accepted this many times its own scale away is infinite.
static const double ENDLESS = 1e9;
// A miss by this share of the distance from the best-fitting point would matter.
static const double MATERIAL = 0.01;
// The scan past the end starts at this share, and stops once this many thresholds are lacking.
static const double FIRST_LOOK = 0.15, STEEP = 20;

enum { MOST_LEVELS = 400, MOST_CHALLENGES = 200 };

static const Parameter *own_parameter(const End *end) {
  const Quantity *quantity = end->reader->quantity;
  return quantity->derive ? NULL : &end->search->problem->parameters[quantity->parameter];
}

// The highest level that the declared bounds allow, as far as is known.
static double ceiling(const End *end) {
  const Parameter *own = own_parameter(end);
  return !own ? INFINITY : end->sign > 0 ? own->upper : -own->lower;
}

static double level_at(const End *end, const Point *theta) {
  return end->sign * search_read(end->search, end->reader, theta);
}

// How much the level changes over one unit of the site's metric, roughly.
static double level_scale(const End *end, const Site *site) {
  Search *search = end->search;
  Point slopes = {0};
  if (!search->failed)
    search_check(search, reader_slopes(end->reader, search->problem, &site->theta, &site->steps,
                                       0.1, &slopes, search->error));
  double scale = 0;
  for (size_t j = 0; j < search->size; j++) scale = hypot(scale, 2 * slopes.at[j]);
  return scale > 0 ? scale : larger(fabs(end->centre), 1e-3) * 1e-3;
}

// How far past `level` a refutation must hold. Near 0 or a bound it shrinks, so that the end of a
// parameter that spans orders of magnitude keeps its leading digits.
static double gap_at(const End *end, double level) {
  const Parameter *own = own_parameter(end);
  if (own && own->integer) return 1;
  double tolerance =
      end->coarseness * DEFAULT_TOLERANCE * larger(fabs(level - end->centre), 1e-3 * end->scale);
  double room = smaller(fabs(level), ceiling(end) - level);
  tolerance = clamped(10 * end->coarseness * DEFAULT_TOLERANCE * room, 1e-9 * tolerance, tolerance);
  if (end->tolerance > 0 && end->coarseness == 1) tolerance = smaller(tolerance, end->tolerance);
  return larger(tolerance / 2, 1e-15 * fabs(level));
}

static bool beyond(const End *end, double level, Region *region) {
  const Problem *problem = end->search->problem;
  region_whole(region, problem);
  level = smaller(level, ceiling(end));
  return end->sign > 0 ? region_require(region, problem, end->reader, level, INFINITY)
                       : region_require(region, problem, end->reader, -INFINITY, -level);
}

// Takes in the points that were accepted since the last call, with the shape of a site near them.
// Says whether the end has moved.
static bool absorb(End *end, const Site *near) {
  const Search *search = end->search;
  const Find *best = NULL;
  for (; end->seen < search->accepted.count; end->seen++) {
    const Find *find = &search->accepted.items[end->seen];
    double level = level_at(end, &find->theta);
    if (!(level > end->level)) continue;
    end->level = level;
    best = find;
  }
  if (!best) return false;
  if (near != &end->witness) end->witness = *near;
  end->witness.theta = end->refuter = best->theta;
  end->witness.verdict = best->verdict;
  end->unbounded = isinf(ceiling(end)) &&
                   end->level - end->centre > ENDLESS * larger(end->scale, fabs(end->centre));
  return true;
}

static bool is_final(const End *end) {
  return end->search->failed || end->unbounded || end->level >= ceiling(end);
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
  double centre = level_at(&end, &best->theta);
  end.centre = isfinite(centre) ? centre : 0;
  end.scale = level_scale(&end, best);
  end.coarseness = survey->rough ? ROUGH_COARSENESS : 1;
  return end;
}

// The margin in units of distance rather than its square, which is closer to linear in the level.
static double slack(Verdict verdict) {
  double threshold = larger(verdict.threshold, 0);
  return sqrt(threshold) - sqrt(larger(threshold - verdict.margin, 0));
}

// The levels between which an end lies, as far as a march knows.
typedef struct Bracket {
  double inner, inner_slack;
  double outer, outer_slack; // infinite before a level is refuted
  double stride;             // of the next step while it is
  int streak;                // how many times in a row the inner (above 0) or outer side has moved
} Bracket;

// False position, which falls back on bisection when one side stalls.
static double next_level(const Bracket *bracket, double gap) {
  if (isinf(bracket->outer)) return bracket->inner + larger(bracket->stride, gap);
  double width = bracket->outer - bracket->inner;
  double share = bracket->inner_slack / (bracket->inner_slack - bracket->outer_slack);
  if (!(share > 0 && share < 1) || abs(bracket->streak) > 2) share = 0.5;
  // Aiming a little short gives an accepted point, which costs one trial instead of a climb.
  return bracket->inner + larger(clamped(share, 0.01, 0.95) * width - gap / 2, gap);
}

static void move_inner(Bracket *bracket, double level, Verdict verdict, double gap) {
  double moved = level - bracket->inner, lost = bracket->inner_slack - slack(verdict);
  bracket->inner = level;
  bracket->inner_slack = slack(verdict);
  bracket->streak = bracket->streak > 0 ? bracket->streak + 1 : 1;
  double growth = bracket->streak > 6 ? 16 : 4;
  bracket->stride =
      moved * (lost > 0 ? clamped(1.1 * bracket->inner_slack / lost, 0.1, growth) : growth);
  if (bracket->streak > 2) bracket->stride = larger(bracket->stride, 2 * moved);
  // A level that was refuted from afar gets another try from close by.
  if (bracket->outer < level + gap / 2) bracket->outer = INFINITY;
}

// Walks outward from an accepted site, until the level just past it is refuted from there.
static void march(End *end, Site site, double stride) {
  Search *search = end->search;
  Bracket bracket = {level_at(end, &site.theta), slack(site.verdict), INFINITY, 0, stride, 0};
  for (int round = 0; round < MOST_LEVELS && isfinite(bracket.inner) && !is_final(end); round++) {
    double gap = gap_at(end, bracket.inner),
           level = smaller(next_level(&bracket, gap), ceiling(end));
    Region region;
    Site next = site;
    bool possible = beyond(end, level, &region);
    if (possible && local_settle(search, &region, &next)) {
      site = next;
      move_inner(&bracket, level_at(end, &site.theta), site.verdict, gap);
      absorb(end, &site);
      continue;
    }
    absorb(end, &next);
    if (level <= bracket.inner + gap) {
      // The model is accepted for as far as it can be computed.
      if (possible && isinf(next.verdict.margin) && own_parameter(end) && isinf(ceiling(end)))
        end->unbounded = true;
      return;
    }
    bracket.outer = level;
    bracket.outer_slack = slack(next.verdict);
    bracket.streak = bracket.streak < 0 ? bracket.streak - 1 : -1;
  }
}

void end_march(End *end) {
  const Site *peaks = end->survey->peaks.items;
  absorb(end, &peaks[0]);
  for (size_t i = 0; i < end->survey->peaks.count && verdict_accepts(peaks[i].verdict); i++)
    march(end, peaks[i], level_scale(end, &peaks[i]) * larger(slack(peaks[i].verdict), 0.1));
}

// The region that starts this share of the end's distance from the best-fitting point past it.
static bool past_by(const End *end, double share, Region *region) {
  double distance = larger(end->level - end->centre, end->scale);
  return beyond(end, end->level + larger(share * distance, gap_at(end, end->level)), region);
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
    if (level_at(end, &site->theta) >= ceiling(end) ||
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
  return level_at(end, &site->theta) < ceiling(end) && scan(end, site, 1e4, 2, 2e4);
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
  if (!beyond(end, level + gap_at(end, level), &past)) return false;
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
  absorb(end, &end->witness);
  if (is_final(end) || !(end->level > end->challenged)) return false;
  Failures failures = {-INFINITY, -INFINITY};
  for (int round = 0; round < MOST_CHALLENGES && !is_final(end); round++) {
    double level = end->level, gap = gap_at(end, level);
    Site site;
    bool found = find_past(end, &failures, &site);
    absorb(end, found ? &site : &end->witness);
    if (!found && end->level < level + gap) break;
    march(end, end->witness, 4 * gap);
  }
  end->challenged = end->level + gap_at(end, end->level);
  return true;
}

void end_finish(End *end) {
  if (end->coarseness == 1) return;
  double stride = gap_at(end, end->level) / 2;
  end->coarseness = 1;
  march(end, end->witness, stride);
}

double end_value(const End *end) {
  if (end->unbounded) return end->sign * INFINITY;
  const Parameter *own = own_parameter(end);
  double outward = own && own->integer ? 0 : gap_at(end, end->level);
  return end->sign * smaller(end->level + outward, ceiling(end)) + 0.0;
}

// Whether moving parameter j off its bound makes any difference at this point.
static bool matters(End *end, Point theta, size_t j, double inward) {
  Search *search = end->search;
  double level = level_at(end, &theta), margin = search_try(search, &theta).margin;
  theta.at[j] = parameter_shift(&search->problem->parameters[j], theta.at[j],
                                inward * end->witness.steps.at[j]);
  return level_at(end, &theta) != level || fabs(search_try(search, &theta).margin - margin) > 1e-9;
}

void end_find_limits(End *end, Limits *limits) {
  const Problem *problem = end->search->problem;
  const Parameter *own = own_parameter(end);
  if (end->unbounded) return;
  if (own && end->sign * end_value(end) >= ceiling(end)) {
    Limits *limit = &limits[own - problem->parameters];
    if (own->lower < own->upper) *(end->sign > 0 ? &limit->upper : &limit->lower) = true;
    return;
  }
  const Point *best = &end->survey->peaks.items[0].theta;
  for (size_t j = 0; j < problem->parameter_count; j++) {
    const Parameter *parameter = &problem->parameters[j];
    if (parameter == own || parameter->lower == parameter->upper) continue;
    double value = end->refuter.at[j];
    double close = parameter->integer ? 0 : 0.02 * end->witness.steps.at[j];
    if (end->stuck) close = larger(close, 4 * DEFAULT_TOLERANCE * fabs(value - best->at[j]));
    if (value - parameter->lower <= close && matters(end, end->refuter, j, 1))
      limits[j].lower = true;
    if (parameter->upper - value <= close && matters(end, end->refuter, j, -1))
      limits[j].upper = true;
  }
}
