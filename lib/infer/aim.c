// A member's score is (1 - w) z^2 + w d^2 + penalties for lying far out, where z is its aimed
// coordinates and d its Mahalanobis distance. The weight w grows with the doubt in the aim, so that
// where aiming is futile the members are in Mahalanobis's order.
#include "infer/aim.h"

#include <math.h>

#include "infer/fold.h"
#include "infer/fringe.h"
#include "infer/lanes.h"
#include "infer/matrix.h"
#include "infer/order.h"
#include "infer/sight.h"

static const double LEAST_WEIGHT = 0.015;
// The penalty is (d^2 / scale)^3: slight for ordinary members, but it shuts out the far parts of
// the parameter space, of which the sight knows nothing. The scale grows with the cloud's rank.
static const double PENALTY_SCALE = 5, PENALTY_SCALE_PER_AXIS = 3;
// The least share of its variance that an aimed coordinate is taken to keep.
static const double LEAST_VARIANCE = 0.33;
// A stray's squared distance is more than the gap plus the ratio times any other member's.
static const double STRAY_GAP = 12, STRAY_RATIO = 2.5;

// In steps. Unlike infinity, it has a positive part of 0 when negated.
static const double ENDLESS_ROOM = 1e100;

struct Aim {
  Targets targets;
  Pilot pilot;
  Sight sight;
  OrderHints hints;
  bool folds;    // along a target, which makes any aim unwise
  double *moves; // per parameter: how far off each member makes it seem
};

static bool is_fixed(const Parameter *parameter) { return parameter->lower == parameter->upper; }

static size_t count_free(const Problem *problem) {
  size_t free = 0;
  for (size_t j = 0; j < problem->parameter_count; j++) free += !is_fixed(&problem->parameters[j]);
  return free;
}

bool aim_can_help(const Problem *problem, Targets targets) {
  size_t free = count_free(problem), aimed = 0;
  for (size_t t = 0; t < targets.count; t++) {
    const Quantity *quantity = targets.readers[t].quantity;
    aimed += quantity->derive || !is_fixed(&problem->parameters[quantity->parameter]);
  }
  size_t lines = targets.count > 0 ? size_min(aimed, free) : free;
  return problem->pilots.create && lines > 0 && lines < problem->release_count;
}

// With no more releases than parameters, no direction is left that could tell two turns apart.
static bool find_folds(Aim *aim, Arena *arena, Error *error) {
  const Problem *problem = aim->pilot.problem;
  if (problem->release_count <= count_free(problem)) return true;
  for (size_t j = 0; j < problem->parameter_count && !aim->folds; j++)
    if (aim->pilot.straight[j] && !fold_find(&aim->pilot, j, arena, &aim->folds, error))
      return false;
  return true;
}

bool aim_open(Aim **aim, const Problem *problem, Targets targets, const Control *control,
              Arena *arena, Error *error) {
  *aim = ARENA_NEW(arena, Aim, 1, error);
  if (!*aim) return false;
  (*aim)->targets = targets;
  Pilot *pilot = &(*aim)->pilot;
  if (!pilot_open(pilot, problem, control, arena, error) || !pilot_find_jumps(pilot, error))
    return false;
  // A member's move leaves the targets alone, so it is never bent along them.
  for (size_t j = 0; j < problem->parameter_count; j++) pilot->straight[j] = targets.count == 0;
  for (size_t t = 0; t < targets.count; t++)
    if (!targets.readers[t].quantity->derive)
      pilot->straight[targets.readers[t].quantity->parameter] = true;
  size_t stride = size_round_up(problem->simulator.rows + 1, LANES);
  (*aim)->moves = lanes_array(arena, problem->parameter_count * stride, error);
  return sight_create(&(*aim)->sight, pilot, arena, error) && find_folds(*aim, arena, error);
}

void aim_close(Aim *aim) { pilot_close(&aim->pilot); }

// The member that lies far beyond all others, or the count of members if none does. A stray is the
// most unusual whatever the aim. So when it is the observed release, as over most of the parameter
// space, the count is 0, and the pilot's runs can be spared.
static size_t find_stray(Aim *aim, const Cloud *cloud) {
  size_t farthest = order_find(cloud->distances, cloud->members, 1, &aim->hints);
  double least = (cloud->distances[farthest] - STRAY_GAP) / STRAY_RATIO;
  return order_count_at_least(cloud->distances, cloud->members, least) == 1 ? farthest
                                                                            : cloud->members;
}

static void rank_first(size_t stray, const Cloud *cloud, double *scores) {
  for (size_t i = 0; i < cloud->members; i++)
    if (i != stray) scores[stray] = larger(scores[stray], 2 * scores[i]);
}

// Estimates each member's move in the parameters that are not targets.
static void estimate_moves(const Aim *aim, const Cloud *cloud) {
  for (size_t j = 0; j < aim->pilot.problem->parameter_count; j++) {
    if (aim->pilot.straight[j]) continue;
    double *move = &aim->moves[j * cloud->stride];
    memset(move, 0, cloud->stride * sizeof *move);
    for (size_t a = 0; a < cloud->rank; a++)
      lanes_add_multiple(move, aim->sight.estimator[j * cloud->rank + a],
                         &cloud->axes[a * cloud->stride], cloud->stride);
  }
}

// Adds the square of one aimed coordinate to the scores, and returns the last member's coordinate.
VECTORISED static double add_line(const Aim *aim, const Line *line, const Cloud *cloud,
                                  double *scores) {
  const bool *straight = aim->pilot.straight;
  size_t size = aim->pilot.problem->parameter_count, blocks = cloud->stride / LANES;
  Lanes z = {0}, variance = {0};
  for (size_t block = 0; block < blocks; block++) {
    const Lanes *member = (const Lanes *)cloud->axes + block,
                *move = (const Lanes *)aim->moves + block;
    z = variance = (Lanes){0};
    for (size_t a = 0; a < cloud->rank; a++) z += line->direction[a] * member[a * blocks];
    for (size_t j = 0; j < size; j++) {
      if (straight[j]) continue;
      Lanes bend = line->bend[pilot_pair(j, j)] / 2 * move[j * blocks];
      for (size_t k = 0; k < j; k++) bend += line->bend[pilot_pair(j, k)] * move[k * blocks];
      z -= bend * move[j * blocks];
      variance += 2 * line->widening.at[j] * move[j * blocks];
    }
    variance = LEAST_VARIANCE + LANES_POSITIVE_PART(variance + (1 - LEAST_VARIANCE));
    ((Lanes *)scores)[block] += z * z / variance;
  }
  size_t last = (cloud->members - 1) % LANES;
  return z[last] / sqrt(variance[last]);
}

// Adds the cost of each member's move past the bounds of parameter j.
VECTORISED static void add_trespass(const Aim *aim, const Point *theta, size_t j,
                                    const Cloud *cloud, double *scores) {
  const Parameter *parameter = &aim->pilot.problem->parameters[j];
  double step = aim->pilot.steps.at[j];
  if (step == 0) return;
  double below = smaller((theta->at[j] - parameter->lower) / step, ENDLESS_ROOM);
  double above = smaller((parameter->upper - theta->at[j]) / step, ENDLESS_ROOM);
  for (size_t i = 0; i < cloud->stride; i += LANES) {
    Lanes move = *(const Lanes *)&aim->moves[j * cloud->stride + i];
    Lanes past = LANES_POSITIVE_PART(-move - below) + LANES_POSITIVE_PART(move - above);
    *(Lanes *)&scores[i] += aim->sight.firmness.at[j] * past * past;
  }
}

VECTORISED static void add_distances(const Cloud *cloud, double weight, double penalty,
                                     double *scores) {
  for (size_t i = 0; i < cloud->stride; i += LANES) {
    Lanes distance = *(const Lanes *)&cloud->distances[i], *score = (Lanes *)&scores[i];
    *score = (1 - weight) * *score + distance * (weight + penalty * distance * distance);
  }
}

// A failure of the pilot's runs is no fault of the fit's: it leaves the depth without an aim.
static bool take_sight(Aim *aim, const Point *theta, const Cloud *cloud, bool wanted,
                       Error *error) {
  Error failure;
  if (wanted && !aim->folds && cloud->rank >= 2) {
    if (pilot_measure(&aim->pilot, theta, &failure) &&
        sight_take(&aim->sight, &aim->pilot, aim->targets, theta, cloud, &failure))
      return true;
    if (!control_continue(aim->pilot.control, error)) return false;
  }
  aim->sight.count = 0;
  aim->sight.doubt = 1;
  return true;
}

// A weight costs width in each direction that is left out, so where those are many, a small doubt
// earns less of it.
static double weight_of_distance(const Sight *sight, const Cloud *cloud) {
  double doubt = LEAST_WEIGHT + sight->doubt;
  if (doubt >= 1) return 1;
  double share = 1 / sqrt((double)(cloud->rank - sight->count));
  return doubt * (share + (1 - share) * doubt);
}

bool aim_score(Aim *aim, const Point *theta, const Cloud *cloud, double *scores, Focus *focus,
               Error *error) {
  size_t stray = find_stray(aim, cloud);
  if (!take_sight(aim, theta, cloud, stray != cloud->members - 1, error)) return false;
  double weight = weight_of_distance(&aim->sight, cloud);
  double scale = PENALTY_SCALE + PENALTY_SCALE_PER_AXIS * (double)cloud->rank,
         penalty = (1 - weight) / (scale * scale * scale);
  focus->doubt = aim->sight.count > 0 ? aim->sight.doubt : 0;
  focus->count = weight < 1 ? aim->sight.count : 0;
  memset(scores, 0, cloud->stride * sizeof *scores);
  if (weight < 1) estimate_moves(aim, cloud);
  for (size_t c = 0; c < focus->count; c++)
    focus->coordinates.at[c] =
        sqrt(1 - weight) * add_line(aim, &aim->sight.lines[c], cloud, scores);
  for (size_t j = 0; j < aim->pilot.problem->parameter_count && weight < 1; j++) {
    if (aim->pilot.straight[j]) continue;
    fringe_add_penalty(&aim->moves[j * cloud->stride], cloud, scores);
    add_trespass(aim, theta, j, cloud, scores);
  }
  add_distances(cloud, weight, penalty, scores);
  if (stray < cloud->members) rank_first(stray, cloud, scores);
  // The penalty bends more as it grows, and a move should not count on its flat start.
  double observed = larger(cloud->distances[cloud->members - 1], scale / 2);
  focus->weight = weight + 4 * penalty * observed * observed;
  return true;
}
