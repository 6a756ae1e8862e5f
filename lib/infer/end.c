// An end is found by inverting tests: is any point accepted at this level or beyond?
#include "infer/end.h"

#include <math.h>

#include "infer/local.h"
#include "infer/matrix.h"

// The default tolerance, as a share of the distance from the best-fitting point.
static const double DEFAULT_TOLERANCE = 1e-3;
// An end that is accepted this many times its own scale away is infinite.
static const double ENDLESS = 1e9;
// Successive looks past the end are this many times farther from the best-fitting point.
static const double SCAN_GROWTH = 2.5;

enum { MOST_LEVELS = 400, MOST_SCANS = 8, MOST_CHALLENGES = 200 };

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
  double tolerance = DEFAULT_TOLERANCE * larger(fabs(level - end->centre), 1e-3 * end->scale);
  double room = smaller(fabs(level), ceiling(end) - level);
  tolerance = clamped(10 * DEFAULT_TOLERANCE * room, 1e-9 * tolerance, tolerance);
  if (end->tolerance > 0) tolerance = smaller(tolerance, end->tolerance);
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

// Follows the floor of the valley past the end, where the set may resume.
static bool scan(End *end, Site *site) {
  double distance = larger(end->level - end->centre, end->scale), share = 0.15;
  *site = end->witness;
  for (int look = 1; look <= MOST_SCANS; look++, share *= SCAN_GROWTH) {
    double level = end->level + larger(share * distance, gap_at(end, end->level));
    if (look == MOST_SCANS) level = smaller(ceiling(end), level + 1e3 * share * distance);
    Region region;
    if (!beyond(end, level, &region)) return false;
    if (local_settle(end->search, &region, site)) return true;
    if (level >= ceiling(end) || isinf(site->verdict.margin)) return false;
    // Once the valley has risen far, only its last stretch is worth another look.
    if (site->verdict.margin < -100 * (1 + site->verdict.threshold) && look < MOST_SCANS - 1)
      look = MOST_SCANS - 1;
  }
  return false;
}

static bool challenge_afar(End *end, const Region *past, Site *site) {
  if (scan(end, site) || survey_revisit(end->survey, end->search, past, site)) return true;
  for (size_t i = 1; i < end->survey->peaks.count; i++) {
    *site = end->survey->peaks.items[i];
    if (local_settle(end->search, past, site)) return true;
  }
  return false;
}

static bool challenge_nearby(End *end, const Region *past, Site *site, bool restart) {
  Search *search = end->search;
  *site = end->witness;
  if (local_settle(search, past, site)) return true;
  end->stuck = isinf(site->verdict.margin);
  if (end->stuck) return false;
  if (restart && local_restart(search, past, site)) return true;
  end->refuter = site->theta;
  bool rough = local_is_rough(search, past, site);
  return local_wander(search, past, site, local_patience(search, past, site, rough));
}

bool end_challenge(End *end) {
  absorb(end, &end->witness);
  if (is_final(end) || !(end->level > end->challenged)) return false;
  // The costly challenges are repeated only when the end has moved a fair way.
  double afar = -INFINITY, restarted = -INFINITY;
  for (int round = 0; round < MOST_CHALLENGES && !is_final(end); round++) {
    double level = end->level, gap = gap_at(end, level), distance = fabs(level - end->centre);
    Region past;
    Site site = end->witness;
    if (!beyond(end, level + gap, &past)) break;
    bool found = false;
    if (level - afar > 0.25 * distance) {
      found = challenge_afar(end, &past, &site);
      if (!found) afar = level;
    }
    if (!found) {
      bool restart = level - restarted > 0.05 * distance;
      found = challenge_nearby(end, &past, &site, restart);
      if (restart) restarted = level;
    }
    absorb(end, found ? &site : &end->witness);
    if (!found && end->level < level + gap) break;
    march(end, end->witness, 8 * gap);
  }
  end->challenged = end->level + gap_at(end, end->level);
  return true;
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
