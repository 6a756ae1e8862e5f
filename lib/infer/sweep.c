// Rows of trials to either side of a peak, and a climb from the most promising of them.
#include "infer/local.h"

#include <math.h>

#include "infer/matrix.h"

// A sweep takes this many strides of this length to each side, and then growing ones for as long as
// the observed release's squared distance is within reach.
static const double SWEEP_STRIDE = 0.3, STRIDE_GROWTH = 1.2, REACH = 14;
enum { SWEEP_STRIDES = 9, MOST_STRIDES = 24, MOST_HALVINGS = 3 };
// A change in doubt over one stride that calls for a closer look, and how far below the best margin
// a summit may be and still be climbed.
static const double FAST_DOUBT = 0.2, LOW_SUMMIT = 0.7;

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
                               site_moved(sweep->peak, sweep->move, length, search->size));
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

void local_sweep(Search *search, const Region *region, const Site *peak, const Point *move,
                 Site *best) {
  // A unit is about a standard deviation of the cloud, which is at least 2 steps however sharp the
  // peak, and less than the move where the depth gives the distance little weight.
  double weight = search->kept->ranking.focus.weight;
  double unit = larger(2 / sqrt(vector_dot(move->at, move->at, search->size)),
                       smaller(1.4 * sqrt(weight), 1));
  for (int side = -1; side <= 1 && !verdict_accepts(best->verdict); side += 2)
    sweep_side(search, region, peak, move, side * SWEEP_STRIDE * unit, best);
}
