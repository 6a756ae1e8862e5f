#include "infer/survey.h"

#include <math.h>

#include "infer/local.h"
#include "infer/matrix.h"
#include "infer/spread.h"
#include "infer/stencil.h"

// Two peaks are one within this squared distance.
static const double SAME_PEAK = 4;
// A spot that lacks less margin than this is a good one.
static const double NEAR_MISS = 2;

enum { MOST_WAVES = 3, WAVE_GROWTH = 4, REVISITS = 2, MOST_CARRIED = 8 };
// A plain is combed with up to so many trials, until so many of them are off it.
enum { MOST_COMBED = 40000, ENOUGH_OFF_PLAIN = 24, MOST_PLAINS = 16, MOST_COMBINGS = 8 };

typedef struct Spot {
  Point theta;
  double margin;
  size_t index;     // in the order of their trials
  Point ranks;      // in each parameter, among the spots
  double isolation; // the squared distance in ranks to the nearest better spot
  bool used;
} Spot;

static void add_spot(Survey *survey, Search *search, const Region *region, const Point *theta) {
  Site site;
  site_start(&site, search->problem, theta);
  double margin = region_try(search, region, &site, *theta).margin;
  if (isinf(margin)) return;
  Spot spot = {.theta = search->latest->theta, .margin = margin, .index = survey->drawn};
  search_check(search, LIST_PUSH(&survey->spots, spot, search->error));
}

// A spot that is far from every better one probably has a peak to itself (nearest-better
// clustering: Preuss 2010). Ranks make the distance free of units.
static void measure_isolation(Survey *survey, size_t size) {
  Spot *spots = survey->spots.items;
  size_t count = survey->spots.count;
  for (size_t a = 0; a < count; a++) {
    for (size_t j = 0; j < size; j++) {
      size_t below = 0;
      for (size_t b = 0; b < count; b++) below += spots[b].theta.at[j] < spots[a].theta.at[j];
      spots[a].ranks.at[j] = (double)below;
    }
  }
  for (size_t a = 0; a < count; a++) {
    double nearest = INFINITY;
    for (size_t b = 0; b < a; b++) {
      double squares = 0;
      for (size_t j = 0; j < size; j++) {
        double offset = spots[a].ranks.at[j] - spots[b].ranks.at[j];
        squares += offset * offset;
      }
      nearest = smaller(nearest, squares);
    }
    spots[a].isolation = nearest;
  }
}

static int compare_spots(const void *first, const void *second) {
  const Spot *a = first, *b = second;
  if (a->margin != b->margin) return a->margin > b->margin ? -1 : 1;
  return a->index < b->index ? -1 : 1;
}

// Leaves the spots in order, the best first.
static void rank_spots(Survey *survey, size_t size) {
  if (survey->spots.count == 0) return;
  qsort(survey->spots.items, survey->spots.count, sizeof(Spot), compare_spots);
  measure_isolation(survey, size);
}

static void add_next_spot(Survey *survey, Search *search, const Region *region) {
  Point theta = spread_point(search->problem, region, survey->drawn);
  add_spot(survey, search, region, &theta);
  survey->drawn++;
}

static void spread_spots(Survey *survey, Search *search, const Region *region, size_t total) {
  while (survey->drawn < total && !search->failed) add_next_spot(survey, search, region);
  rank_spots(survey, search->size);
}

// Spots with the very same margin lie on a plain, where the model ignores theta and no slope leads
// anywhere. Adds spots that are off all plains, and says whether there are any plains.
static bool comb_plains(Survey *survey, Search *search, const Region *region) {
  double plains[MOST_PLAINS];
  size_t plain_count = 0, known = survey->spots.count;
  for (size_t i = 3; i < known && plain_count < MOST_PLAINS; i++) {
    double margin = survey->spots.items[i].margin;
    if (margin == survey->spots.items[i - 3].margin &&
        (plain_count == 0 || margin != plains[plain_count - 1]))
      plains[plain_count++] = margin;
  }
  if (plain_count == 0) return false;
  while (survey->drawn < MOST_COMBED && survey->spots.count < known + ENOUGH_OFF_PLAIN &&
         !search->failed) {
    size_t index = survey->spots.count;
    add_next_spot(survey, search, region);
    for (size_t i = 0; i < plain_count && survey->spots.count > index; i++)
      if (survey->spots.items[index].margin == plains[i]) survey->spots.count = index;
  }
  for (size_t i = 0; i < known; i++)
    for (size_t k = 0; k < plain_count; k++)
      survey->spots.items[i].used |= survey->spots.items[i].margin == plains[k];
  rank_spots(survey, search->size);
  return true;
}

// The most isolated spot that is left, with a mild preference for the better ones.
static Spot *next_start(Survey *survey) {
  Spot *chosen = NULL;
  double most = 0;
  for (size_t i = 0; i < survey->spots.count; i++) {
    Spot *spot = &survey->spots.items[i];
    double appeal = spot->isolation / sqrt((double)i + 4);
    if (spot->used || appeal <= most) continue;
    most = appeal;
    chosen = spot;
  }
  return chosen;
}

// The index of the peak that the site is on, or their count.
static size_t find_peak(const Survey *survey, const Site *site, size_t size) {
  for (size_t i = 0; i < survey->peaks.count; i++) {
    const Site *peak = &survey->peaks.items[i];
    if (larger(site_distance(peak, &site->theta, size), site_distance(site, &peak->theta, size)) <
        SAME_PEAK)
      return i;
  }
  return survey->peaks.count;
}

// Keeps the site among the peaks if it is good enough, and says whether it is a new one.
static bool add_peak(Survey *survey, Search *search, const Site *site) {
  size_t index = find_peak(survey, site, search->size);
  bool fresh = index == survey->peaks.count;
  if (index == SURVEY_MAX_PEAKS) index--;
  if (index < survey->peaks.count) {
    if (site->verdict.margin <= survey->peaks.items[index].verdict.margin) return fresh;
  } else if (!search_check(search, LIST_PUSH(&survey->peaks, *site, search->error))) {
    return false;
  }
  Site *peaks = survey->peaks.items;
  for (; index > 0 && peaks[index - 1].verdict.margin < site->verdict.margin; index--)
    peaks[index] = peaks[index - 1];
  peaks[index] = *site;
  return fresh;
}

// Searches from theta, and says whether that led to a new peak of any promise.
static bool explore(Survey *survey, Search *search, const Region *region, const Point *theta) {
  Site start, site;
  site_start(&start, search->problem, theta);
  if (!search_visit(search, &start)) return false;
  site = start;
  search->known = survey_has_accepted(survey) ? &survey->peaks.items[0] : NULL;
  local_fit(search, region, &site, LOCAL_CLOSE);
  search->known = NULL;
  if (verdict_is_near(site.verdict))
    search->doubt = larger(search->doubt, search->kept->ranking.focus.doubt);
  // The depth may favour places where the mean fits less well.
  if (site.verdict.margin < smaller(start.verdict.margin, 0)) {
    add_peak(survey, search, &site);
    site.theta = start.theta;
  } else if (find_peak(survey, &site, search->size) < survey->peaks.count) {
    return add_peak(survey, search, &site);
  }
  local_climb(search, region, &site);
  return isfinite(site.verdict.margin) && add_peak(survey, search, &site) &&
         verdict_is_near(site.verdict);
}

// Starts local searches until `patience` in a row find nothing new. Counts those that did.
static size_t explore_spots(Survey *survey, Search *search, const Region *region, size_t patience) {
  size_t news = 0;
  for (size_t quiet = 0; quiet < patience && news < SURVEY_MAX_PEAKS && !search->failed; quiet++) {
    Spot *spot = next_start(survey);
    if (!spot) break;
    spot->used = true;
    if (!explore(survey, search, region, &spot->theta)) continue;
    news++;
    quiet = 0;
  }
  return news;
}

bool survey_has_accepted(const Survey *survey) {
  return survey->peaks.count > 0 && verdict_accepts(survey->peaks.items[0].verdict);
}

// A tiny set can hide beside a peak that falls just short.
static void press_near_misses(Survey *survey, Search *search, const Region *region) {
  for (size_t i = 0; i < survey->peaks.count && i < 8; i++) {
    Site site = survey->peaks.items[i];
    if (verdict_accepts(site.verdict) || !verdict_is_near(site.verdict)) continue;
    Patience patience = local_patience(search, region, &site);
    if (local_climb(search, region, &site) || local_restart(search, region, &site) ||
        local_wander(search, region, &site, patience))
      add_peak(survey, search, &site);
  }
}

static void follow_hint(Survey *survey, Search *search, const Region *region, const double *hint) {
  Point theta = survey->peaks.count > 0 ? survey->peaks.items[0].theta
                                        : spread_point(search->problem, region, 0);
  for (size_t j = 0; j < search->size; j++)
    if (!isnan(hint[j])) theta.at[j] = clamped(hint[j], region->lower.at[j], region->upper.at[j]);
  Site site;
  site_start(&site, search->problem, &theta);
  if (!region_enter(search, region, &site, &site.theta) || !search_visit(search, &site)) return;
  add_peak(survey, search, &site);
  explore(survey, search, region, &site.theta);
}

// A fit that ends in one long step still has the shape of the place that it came from.
static void refresh_shapes(Survey *survey, Search *search, const Region *region) {
  for (size_t i = 0; i < survey->peaks.count; i++) {
    Site *peak = &survey->peaks.items[i];
    if (verdict_is_near(peak->verdict) && search_visit(search, peak))
      stencil_measure_mean(search, region, peak);
  }
}

void survey_run(Survey *survey, Search *search, const Region *region, const double *hint,
                bool must_accept) {
  size_t free = region_free_count(region, search->size);
  size_t spots = free > 0 ? 48 + 16 * free : 1, patience = 5 + free / 2, news = 0;
  for (int wave = 0; wave < MOST_WAVES && !search->failed; wave++) {
    spread_spots(survey, search, region, spots);
    size_t found = explore_spots(survey, search, region, patience);
    news += found;
    // One peak that every start agrees on is an easy problem, and anything else is not.
    bool settled = wave == 0 ? news == 1 : found == 0 || news >= SURVEY_MAX_PEAKS;
    bool lacking = must_accept ? !survey_has_accepted(survey) : survey->peaks.count == 0;
    if (free == 0 || (settled && !lacking)) break;
    spots *= WAVE_GROWTH;
    patience *= 2;
  }
  for (int round = 0; round < (must_accept ? MOST_COMBINGS : 1) && !survey_has_accepted(survey) &&
                      comb_plains(survey, search, region);
       round++)
    explore_spots(survey, search, region, ENOUGH_OFF_PLAIN);
  if (hint && free > 0) follow_hint(survey, search, region, hint);
  if (free > 0) refresh_shapes(survey, search, region);
  if (must_accept && free > 0) press_near_misses(survey, search, region);
  if (must_accept && survey_has_accepted(survey))
    survey->rough = local_is_rough(search, region, &survey->peaks.items[0]);
  if (search->ran || search->failed || search->excused.kind == ERROR_NONE) return;
  *search->error = search->excused;
  search_check(search, false);
}

// Near a pole, as a ratio has, the least move changes a quantity at will and leaves the cloud as it
// is. So a good spot may stay good when it is carried into a band.
static bool carry_spots(const Survey *survey, Search *search, const Region *part, Site *site) {
  for (size_t i = 0; i < size_min(survey->spots.count, MOST_CARRIED); i++) {
    const Spot *spot = &survey->spots.items[i];
    site_start(site, search->problem, &spot->theta);
    if (spot->margin > -NEAR_MISS && region_enter(search, part, site, &site->theta) &&
        search_visit(search, site) && verdict_accepts(site->verdict))
      return true;
  }
  return false;
}

bool survey_revisit(const Survey *survey, Search *search, const Region *part, Site *site) {
  if (part->band_count > 0 && carry_spots(survey, search, part, site)) return true;
  size_t visits = 0;
  for (size_t i = 0; i < survey->spots.count && visits < REVISITS && !search->failed; i++) {
    const Spot *spot = &survey->spots.items[i];
    if (!region_holds(search, part, &spot->theta)) continue;
    visits++;
    site_start(site, search->problem, &spot->theta);
    if (local_settle(search, part, site)) return true;
  }
  return false;
}

void survey_free(Survey *survey) {
  free(survey->spots.items);
  free(survey->peaks.items);
  *survey = (Survey){0};
}
