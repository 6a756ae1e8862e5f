// An end is found by inverting tests: is any point accepted at this level or beyond?
#include "infer/end.h"

#include <math.h>

#include "infer/local.h"
#include "infer/matrix.h"

enum { MOST_LEVELS = 400 };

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

void end_march_from(End *end, Site site, double stride) {
  Search *search = end->search;
  Bracket bracket = {end_level_at(end, &site.theta), slack(site.verdict), INFINITY, 0, stride, 0};
  for (int round = 0; round < MOST_LEVELS && isfinite(bracket.inner) && !end_is_final(end);
       round++) {
    double gap = end_gap_at(end, bracket.inner),
           level = smaller(next_level(&bracket, gap), end_ceiling(end));
    Region region;
    Site next = site;
    bool possible = end_beyond(end, level, &region);
    if (possible && local_settle(search, &region, &next)) {
      site = next;
      move_inner(&bracket, end_level_at(end, &site.theta), site.verdict, gap);
      end_absorb(end, &site);
      continue;
    }
    end_absorb(end, &next);
    if (level <= bracket.inner + gap) {
      // The model is accepted for as far as it can be computed.
      if (possible && isinf(next.verdict.margin) && end_parameter(end) && isinf(end_ceiling(end)))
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
  end_absorb(end, &peaks[0]);
  for (size_t i = 0; i < end->survey->peaks.count && verdict_accepts(peaks[i].verdict); i++)
    end_march_from(end, peaks[i],
                   end_scale_at(end, &peaks[i]) * larger(slack(peaks[i].verdict), 0.1));
}

void end_finish(End *end) {
  if (end->coarseness == 1) return;
  double stride = end_gap_at(end, end->level) / 2;
  end->coarseness = 1;
  end_march_from(end, end->witness, stride);
}
