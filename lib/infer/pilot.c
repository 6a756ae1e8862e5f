#include "infer/pilot.h"

#include <math.h>

#include "infer/lanes.h"
#include "infer/matrix.h"
#include "infer/spread.h"

// A secant should move the cloud by 1 standard deviation. Where rows move by jumps, which shows in
// their jitter, it is up to so many times longer, to see through them.
static const double SMOOTH_JITTER = 0.003, ROUGH_JITTER = 0.04, MOST_LENGTHENING = 4;
// Near a bound the second secant is shorter, down to these shares of the first.
static const double SMOOTH_SHARE = 0.1, ROUGH_SHARE = 0.4;
// The movement must be within this factor of 1, or the aim would jump about with theta. Rows
// that jump allow less precision. A lucky first guess is improved too, for the same reason.
static const double SMOOTH_LEEWAY = 1.06, ROUGH_LEEWAY = 1.2;
// The share of a step over which smooth rows move in a straight line.
static const double NUDGE = 0.02;
// A movement below this is rounding.
static const double STILL = 1e-10;
static const double TRADING = 0.03;

enum { LEAST_WORK = 250, LEAST_ROWS = 16, MOST_ROWS = 256, MOST_TRIES = 14, VOTERS = 7 };

// A measurement takes about as long as one run of the fit's own rows, unless those are few.
static size_t choose_rows(const Problem *problem) {
  size_t size = problem->parameter_count, runs = 1 + 3 * size + size * (size - 1) / 2;
  size_t rows = size_round_up(size_max(problem->simulator.rows, LEAST_WORK) / runs, LANES);
  return size_min(size_max(rows, LEAST_ROWS), MOST_ROWS);
}

bool pilot_open(Pilot *pilot, const Problem *problem, const Control *control, Arena *arena,
                Error *error) {
  size_t size = problem->parameter_count, releases = problem->release_count;
  size_t rows = choose_rows(problem), cloud = releases * rows;
  *pilot = (Pilot){
      .problem = problem,
      .control = control,
      .rows = rows,
      .base = lanes_array(arena, cloud, error),
      .centre = lanes_array(arena, releases, error),
      .spread = lanes_array(arena, releases, error),
      .slopes = lanes_array(arena, size * cloud, error),
      .tangents = lanes_array(arena, size * releases, error),
      .shifts = lanes_array(arena, size * releases, error),
      .bends = lanes_array(arena, pilot_pair(size, 0) * releases, error),
      .sides = {lanes_array(arena, cloud, error), lanes_array(arena, cloud, error)},
  };
  Simulator simulator;
  if (arena->failed ||
      !problem->pilots.create(problem->pilots.context, rows, control, &simulator, error))
    return false;
  pilot->simulator = simulator;
  pilot->worker = simulator.workers.open(simulator.workers.context, control, error);
  return pilot->worker != NULL;
}

void pilot_close(Pilot *pilot) {
  if (pilot->worker) pilot->simulator.workers.close(pilot->worker);
  if (pilot->simulator.run) pilot->problem->pilots.destroy(&pilot->simulator);
  *pilot = (Pilot){0};
}

// Runs the pilot just inside any bound, since a model need not be defined exactly on one.
static bool run(const Pilot *pilot, Point theta, double *cloud, Error *error) {
  point_move_inside(&theta, pilot->problem);
  return control_continue(pilot->control, error) &&
         pilot->simulator.run(pilot->worker, theta.at, cloud, pilot->rows, error);
}

static double mean(const Pilot *pilot, const double *cloud, size_t release) {
  return lanes_sum(&cloud[release * pilot->rows], pilot->rows) / (double)pilot->rows;
}

bool pilot_measure_base(Pilot *pilot, const Point *theta, Error *error) {
  if (!run(pilot, *theta, pilot->base, error)) return false;
  for (size_t r = 0; r < pilot->problem->release_count; r++) {
    double *values = &pilot->base[r * pilot->rows];
    pilot->centre[r] = mean(pilot, pilot->base, r);
    lanes_add_constant(values, -pilot->centre[r], pilot->rows);
    pilot->spread[r] = sqrt(lanes_dot(values, values, pilot->rows) / (double)pilot->rows);
  }
  return true;
}

// Runs the pilot at theta, and leaves each row's change from the base.
static bool measure_change(const Pilot *pilot, const Point *theta, double *changes, Error *error) {
  size_t releases = pilot->problem->release_count;
  if (!run(pilot, *theta, changes, error)) return false;
  for (size_t r = 0; r < releases; r++)
    lanes_add_constant(&changes[r * pilot->rows], -pilot->centre[r], pilot->rows);
  lanes_add_multiple(changes, -1, pilot->base, releases * pilot->rows);
  return true;
}

static bool measure_along(const Pilot *pilot, Point theta, size_t j, double offset, double *changes,
                          Error *error) {
  const Parameter *parameter = &pilot->problem->parameters[j];
  theta.at[j] = clamped(theta.at[j] + offset, parameter->lower, parameter->upper);
  return measure_change(pilot, &theta, changes, error);
}

// The square of release r's standard deviation, times the rows; infinite if it is constant.
static double unit_square(const Pilot *pilot, size_t r) {
  double spread = pilot->spread[r];
  return spread > 1e-12 * fabs(pilot->centre[r]) ? spread * spread * (double)pilot->rows : INFINITY;
}

// How far the cloud has moved in its centre and spread, in standard deviations. Rows that only
// trade places count for little.
static double movement_of(const Pilot *pilot, const double *changes) {
  size_t rows = pilot->rows;
  double squares = 0;
  for (size_t r = 0; r < pilot->problem->release_count; r++, changes += rows) {
    double unit = unit_square(pilot, r), shift = mean(pilot, changes, 0);
    double widening = lanes_dot(changes, &pilot->base[r * rows], rows) / unit;
    squares += (shift * shift * (double)rows + TRADING * lanes_dot(changes, changes, rows)) / unit +
               widening * widening;
  }
  return sqrt(squares);
}

// The variance of the rows' second differences that their slopes do not explain. Smooth rows bend
// in step with their slopes, and jumps do not.
static double jitter_of(const Pilot *pilot, double *seconds, const double *slopes) {
  size_t rows = pilot->rows;
  double jitter = 0;
  for (size_t r = 0; r < pilot->problem->release_count; r++, seconds += rows, slopes += rows) {
    lanes_add_constant(seconds, -mean(pilot, seconds, 0), rows);
    double slope = mean(pilot, slopes, 0), shared = lanes_dot(seconds, slopes, rows);
    double scatter = lanes_dot(slopes, slopes, rows) - slope * slope * (double)rows;
    double explained = scatter > 0 ? shared * (shared / scatter) : 0;
    jitter += larger(lanes_dot(seconds, seconds, rows) - explained, 0) / unit_square(pilot, r);
  }
  return jitter;
}

// The offset of this size, or as near as can be, on the side of `value` that has more room.
static double inward_offset(const Parameter *parameter, double value, double size) {
  size = smaller(size, (parameter->upper - parameter->lower) / 3);
  double sign = parameter->upper - value >= smaller(size, value - parameter->lower) ? 1 : -1;
  return parameter_shift(parameter, value, sign * size) - value;
}

// Solves for the offset that moves the cloud by 1, with secants on logarithmic scales, and leaves
// the changes there in the first side. Gives 0 for a parameter that has no effect.
static bool find_offset(Pilot *pilot, const Point *theta, size_t j, double *offset, Error *error) {
  const Parameter *parameter = &pilot->problem->parameters[j];
  double value = theta->at[j], movement = 0, too_short = 0, too_long = INFINITY;
  double room = smaller(parameter->upper - parameter->lower, 1e6 * (1 + fabs(value)));
  double next = inward_offset(parameter, value, parameter_first_step(parameter, value));
  *offset = 0;
  for (int tries = 0; tries < MOST_TRIES && next != *offset; tries++) {
    double earlier = movement, size = fabs(next), growth = size / fabs(*offset);
    *offset = next;
    if (!measure_along(pilot, *theta, j, *offset, pilot->sides[0], error)) return false;
    movement = movement_of(pilot, pilot->sides[0]);
    double leeway = tries >= 5 ? 2 : pilot->jumps[j] ? ROUGH_LEEWAY : SMOOTH_LEEWAY;
    if (tries > 0 && movement < leeway && movement > 1 / leeway) break;
    *(movement < 1 ? &too_short : &too_long) = size;
    double factor = movement > STILL ? 1 / movement : larger(sqrt(room / size), 4);
    if (earlier > STILL && movement > STILL)
      factor = pow(factor, 1 / clamped(log(movement / earlier) / log(growth), 0.5, 2));
    size *= clamped(factor, 1e-6, 1e6);
    if (size <= too_short || size >= too_long) size = sqrt(too_short) * sqrt(too_long);
    next = inward_offset(parameter, value, smaller(size, room));
  }
  if (!(movement > STILL)) *offset = 0;
  return true;
}

// Adds a second point along parameter j to the one in the first side. The slopes are the chord's,
// not those of the parabola at theta: where the mean stands still, as it does in a deviation at 0,
// the chord still shows where it is heading.
static bool measure_chord(Pilot *pilot, const Point *theta, size_t j, double offset,
                          double least_share, double *jitter, Error *error) {
  size_t releases = pilot->problem->release_count, cloud = releases * pilot->rows;
  double *slopes = &pilot->slopes[j * cloud], *bends = &pilot->bends[pilot_pair(j, j) * releases];
  double *const *sides = pilot->sides;
  pilot->steps.at[j] = fabs(offset);
  memset(slopes, 0, cloud * sizeof *slopes);
  memset(bends, 0, releases * sizeof *bends);
  *jitter = 0;
  if (offset == 0) return true;
  double second =
      parameter_second_offset(&pilot->problem->parameters[j], theta->at[j], offset, least_share);
  double a = pilot->signs.at[j] = copysign(1, offset), b = second / fabs(offset);
  for (size_t r = 0; r < releases; r++) pilot->shifts[j * releases + r] = mean(pilot, sides[0], r);
  bool both_sides = a * b < 0;
  lanes_add_multiple(slopes, both_sides ? 1 / (a - b) : a, sides[0], cloud);
  if (b == 0) return true;
  if (!measure_along(pilot, *theta, j, second, sides[1], error)) return false;
  if (both_sides) lanes_add_multiple(slopes, -1 / (a - b), sides[1], cloud);
  lanes_add_multiple(sides[1], -b / a, sides[0], cloud);
  for (size_t r = 0; r < releases; r++) bends[r] = 2 * mean(pilot, sides[1], r) / (b * (b - a));
  if (pilot->jumps[j]) *jitter = 2 * jitter_of(pilot, sides[1], slopes) / fabs(b * (b - a));
  return true;
}

static bool measure_parameter(Pilot *pilot, const Point *theta, size_t j, Error *error) {
  double offset = 0, jitter = 0;
  if (!find_offset(pilot, theta, j, &offset, error) ||
      !measure_chord(pilot, theta, j, offset, SMOOTH_SHARE, &jitter, error))
    return false;
  double roughness = clamped((jitter - SMOOTH_JITTER) / (ROUGH_JITTER - SMOOTH_JITTER), 0, 1);
  pilot->roughness = larger(pilot->roughness, roughness);
  double longer = inward_offset(&pilot->problem->parameters[j], theta->at[j],
                                fabs(offset) * (1 + (MOST_LENGTHENING - 1) * roughness));
  double share = SMOOTH_SHARE + (ROUGH_SHARE - SMOOTH_SHARE) * roughness;
  return roughness == 0 || longer == offset ||
         (measure_along(pilot, *theta, j, longer, pilot->sides[0], error) &&
          measure_chord(pilot, theta, j, longer, share, &jitter, error));
}

// What moving two parameters together adds to moving each.
static bool measure_pair(Pilot *pilot, Point theta, size_t j, size_t k, Error *error) {
  size_t releases = pilot->problem->release_count;
  double *bends = &pilot->bends[pilot_pair(j, k) * releases];
  memset(bends, 0, releases * sizeof *bends);
  if (pilot->straight[j] || pilot->straight[k] || pilot->steps.at[j] == 0 ||
      pilot->steps.at[k] == 0)
    return true;
  const Parameter *parameters = pilot->problem->parameters;
  theta.at[j] =
      parameter_shift(&parameters[j], theta.at[j], pilot->signs.at[j] * pilot->steps.at[j]);
  theta.at[k] =
      parameter_shift(&parameters[k], theta.at[k], pilot->signs.at[k] * pilot->steps.at[k]);
  if (!measure_change(pilot, &theta, pilot->sides[0], error)) return false;
  for (size_t r = 0; r < releases; r++)
    bends[r] = (mean(pilot, pilot->sides[0], r) - pilot->shifts[j * releases + r] -
                pilot->shifts[k * releases + r]) *
               pilot->signs.at[j] * pilot->signs.at[k];
  return true;
}

// Adds 1 to the vote if the rows' changes over two short offsets are far from proportional, or are
// nothing at all, and takes 1 from it if not.
static bool vote_on_jumps(Pilot *pilot, const Point *theta, size_t j, int *vote, Error *error) {
  double offset = 0, *const *sides = pilot->sides;
  if (!find_offset(pilot, theta, j, &offset, error)) return false;
  if (offset == 0) return true;
  if (!measure_along(pilot, *theta, j, offset * NUDGE, sides[0], error) ||
      !measure_along(pilot, *theta, j, 2 * offset * NUDGE, sides[1], error))
    return false;
  double first = 0, second = 0;
  for (size_t i = 0; i < pilot->problem->release_count * pilot->rows; i++) {
    double unit = unit_square(pilot, i / pilot->rows), bend = sides[1][i] - 2 * sides[0][i];
    first += sides[1][i] * sides[1][i] / unit;
    second += bend * bend / unit;
  }
  *vote += second >= 0.01 * first ? 1 : -1;
  return true;
}

bool pilot_find_jumps(Pilot *pilot, Error *error) {
  const Problem *problem = pilot->problem;
  int votes[INFER_MAX_PARAMETERS] = {0};
  Region whole;
  region_whole(&whole, problem);
  for (size_t index = 0; index < VOTERS; index++) {
    Point theta = spread_point(problem, &whole, index);
    Error failure;
    bool ran = pilot_measure_base(pilot, &theta, &failure);
    for (size_t j = 0; j < problem->parameter_count && ran; j++)
      ran = problem->parameters[j].integer || vote_on_jumps(pilot, &theta, j, &votes[j], &failure);
  }
  for (size_t j = 0; j < problem->parameter_count; j++) pilot->jumps[j] = votes[j] >= 0;
  return control_continue(pilot->control, error);
}

bool pilot_measure(Pilot *pilot, const Point *theta, Error *error) {
  size_t releases = pilot->problem->release_count;
  pilot->roughness = 0;
  if (!pilot_measure_base(pilot, theta, error)) return false;
  for (size_t j = 0; j < pilot->problem->parameter_count; j++) {
    if (!measure_parameter(pilot, theta, j, error)) return false;
    for (size_t r = 0; r < releases; r++)
      pilot->tangents[j * releases + r] = mean(pilot, pilot->slopes, j * releases + r);
    for (size_t k = 0; k < j; k++)
      if (!measure_pair(pilot, *theta, j, k, error)) return false;
  }
  return true;
}
