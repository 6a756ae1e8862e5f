// Starts over around a peak, along the directions in which it is broadest.
#include "infer/local.h"

#include <math.h>

#include "infer/matrix.h"

// How far a restart begins from the peak, in the metric, and what bounds that where it is flat.
static const double RESTART_DISTANCE = 1.7, RESTART_DAMPING = 1e-5;
// A sweep takes this many strides of this length to each side, and then growing ones for as long as
// the observed release's squared distance is within reach.
static const double SWEEP_STRIDE = 0.3, STRIDE_GROWTH = 1.2, REACH = 14;
enum { SWEEP_STRIDES = 9, MOST_STRIDES = 24, MOST_HALVINGS = 3 };
// A change in doubt over one stride that calls for a closer look, and how far below the best margin
// a summit may be and still be climbed.
static const double FAST_DOUBT = 0.2, LOW_SUMMIT = 0.7;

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

static Point moved(const Search *search, const Site *site, const Point *move, double length) {
  Point theta = site->theta;
  for (size_t j = 0; j < search->size; j++) theta.at[j] += length * move->at[j] * site->steps.at[j];
  return theta;
}

// A row of trials along a move from a peak.
typedef struct Sweep {
  Search *search;
  const Region *region;
  const Site *peak;
  const Point *move;
  Site *best;
  double before; // the margin of the trial before the latest
  Find summit;   // the highest trial that is above both its neighbours
} Sweep;

typedef struct Probe {
  double length, doubt;
  Find find;
} Probe;

static Probe probe(const Sweep *sweep, double length) {
  Search *search = sweep->search;
  Verdict verdict = region_try(search, sweep->region, sweep->peak,
                               moved(search, sweep->peak, sweep->move, length));
  Probe found = {length,
                 isinf(verdict.margin) ? NAN : search->latest->ranking.focus.doubt,
                 {search->latest->theta, verdict}};
  if (verdict.margin > sweep->best->verdict.margin) search_adopt(search, sweep->best);
  return found;
}

// Takes in the trials up to `to`. Where the default depth gives up its aim it accepts more, often
// in a sharp peak, so the stride is halved while the doubt changes fast.
static void advance(Sweep *sweep, const Probe *from, const Probe *to, int halvings) {
  if (halvings > 0 && fabs(to->doubt - from->doubt) > FAST_DOUBT &&
      (verdict_is_near(from->find.verdict) || verdict_is_near(to->find.verdict))) {
    Probe middle = probe(sweep, (from->length + to->length) / 2);
    advance(sweep, from, &middle, halvings - 1);
    advance(sweep, &middle, to, halvings - 1);
    return;
  }
  double margin = from->find.verdict.margin;
  if (margin > larger(sweep->before, to->find.verdict.margin) &&
      margin > sweep->summit.verdict.margin)
    sweep->summit = from->find;
  sweep->before = margin;
}

// Whether the latest trial's cloud is close enough to the observed release for some depth to like.
static bool is_within_reach(const Search *search) {
  const Cloud *cloud = &search->latest->cloud;
  return isfinite(search->latest->verdict.margin) &&
         cloud->distances[cloud->members - 1] < REACH + (double)cloud->rank;
}

// Looks along the move for peaks that are too narrow to draw a climb from afar.
static void sweep_side(Search *search, const Region *region, const Site *peak, const Point *move,
                       double stride, Site *best) {
  Sweep sweep = {search, region, peak, move, best, INFINITY, {.verdict.margin = -INFINITY}};
  double known = best->verdict.margin;
  Probe from = probe(&sweep, 0);
  for (int i = 1; i <= MOST_STRIDES && !verdict_accepts(best->verdict); i++) {
    Probe to = probe(&sweep, from.length + stride);
    if (point_equal(&to.find.theta, &from.find.theta, search->size)) break;
    advance(&sweep, &from, &to, MOST_HALVINGS);
    from = to;
    if (i >= SWEEP_STRIDES && !is_within_reach(search)) break;
    if (i >= SWEEP_STRIDES) stride *= STRIDE_GROWTH;
  }
  if (best->verdict.margin > known) {
    local_climb(search, region, best);
  } else if (sweep.summit.verdict.margin > known - LOW_SUMMIT) {
    Site other = *peak;
    other.theta = sweep.summit.theta;
    local_climb(search, region, &other);
    if (other.verdict.margin > best->verdict.margin) *best = other;
  }
}

static void sweep(Search *search, const Region *region, const Site *peak, const Point *move,
                  Site *best) {
  // A unit is about a standard deviation of the cloud, which is at least 2 steps however sharp the
  // peak, and less than the move where the depth gives the distance little weight.
  double weight = search->kept->ranking.focus.weight;
  double unit = larger(2 / sqrt(vector_dot(move->at, move->at, search->size)),
                       smaller(1.4 * sqrt(weight), 1));
  for (int side = -1; side <= 1 && !verdict_accepts(best->verdict); side += 2)
    sweep_side(search, region, peak, move, side * SWEEP_STRIDE * unit, best);
}

// Settles from the peak moved `length` along the move. An integer parameter j is held where that
// puts it at first, or the climb would round it straight back.
static void restart(Search *search, const Region *region, Site *site, size_t j, const Point *move,
                    double length) {
  Point peak = site->theta;
  site->theta = moved(search, site, move, length);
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
    if (search->ranker.kind != DEPTH_MAHALANOBIS) sweep(search, region, &peak, &move, site);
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
