// With J the tangents of the mean release and g a target's gradient, the efficient direction is
// J (J'J)^-1 g: it moves with the target, and to first order with nothing else. That is the
// direction of the Penalized Wald statistic (Moosavi Ramezanzadeh and Awan). The bend and the
// widening carry it to second order, as the t statistic does the z statistic.
#include "infer/sight.h"

#include <math.h>

#include "infer/lanes.h"
#include "infer/matrix.h"

// A parameter's bounds say as much as a measurement whose deviation is half their width.
static const double BOUNDS_PRECISION = 4, LEAST_PRECISION = 1e-6;
// A direction is dropped when the earlier ones leave less than this share of it.
static const double DEPENDENT = 1e-4;
// The share of a step over which a derived target's slope is taken.
static const double SECANT = 1e-3;

// A bound counts half where the target's squared pull on its parameter is this many variances.
static const double EVEN_PULL = 25;

// How much doubt each flaw of a line brings. These trade width in regular models against width in
// strongly curved ones, and no value of them can affect coverage.
static const struct {
  double noise, own_noise, bend, widening, spread, drift;
  double roughness; // noise that jumps with theta scatters specks of acceptance, so it counts more
} DOUBT = {.noise = 1.5,
           .own_noise = 4,
           .bend = 0.3,
           .widening = 2,
           .spread = 0.25,
           .drift = 0.04,
           .roughness = 16};

enum { SQUARE = INFER_MAX_PARAMETERS * INFER_MAX_PARAMETERS };

// What the steps of taking a sight share.
typedef struct Frame {
  Sight *sight;
  const Pilot *pilot;
  const Cloud *cloud;
  size_t size, rank;
  double factor[SQUARE];     // of the information J'J
  double covariance[SQUARE]; // of a member's move x
  // Per line: the move that shifts the mean along it by 1, and the target's change over that move.
  Point moves[INFER_MAX_PARAMETERS];
  double rises[INFER_MAX_PARAMETERS];
  const Reader *readers[INFER_MAX_PARAMETERS];
} Frame;

bool sight_create(Sight *sight, const Pilot *pilot, Arena *arena, Error *error) {
  size_t size = pilot->problem->parameter_count, releases = pilot->problem->release_count;
  for (size_t j = 0; j < size; j++) {
    sight->lines[j].direction = lanes_array(arena, releases, error);
    sight->lines[j].bend = lanes_array(arena, pilot_pair(size, 0), error);
  }
  sight->estimator = lanes_array(arena, size * releases, error);
  sight->tangents = lanes_array(arena, size * releases, error);
  sight->weights = lanes_array(arena, releases, error);
  sight->rows = lanes_array(arena, (size + 1) * pilot->rows, error);
  return !arena->failed;
}

static const double *tangent(const Frame *frame, size_t j) {
  return &frame->sight->tangents[j * frame->rank];
}

static void factor_information(Frame *frame) {
  const Pilot *pilot = frame->pilot;
  size_t size = frame->size;
  for (size_t j = 0; j < size; j++) {
    const Parameter *parameter = &pilot->problem->parameters[j];
    cloud_coordinates(frame->cloud, &pilot->tangents[j * frame->cloud->releases],
                      &frame->sight->tangents[j * frame->rank]);
    for (size_t k = 0; k <= j; k++)
      frame->factor[j * size + k] = vector_dot(tangent(frame, j), tangent(frame, k), frame->rank);
    double share =
        pilot->steps.at[j] > 0 ? pilot->steps.at[j] / (parameter->upper - parameter->lower) : 1;
    frame->factor[j * size + j] += BOUNDS_PRECISION * share * share + LEAST_PRECISION;
  }
  matrix_factor(frame->factor, size);
}

// Adds the efficient direction of a target, unless the earlier lines span it. False if the mean
// release says nothing of the target.
static bool add_line(Frame *frame, const Reader *reader, const Point *gradient) {
  Sight *sight = frame->sight;
  size_t size = frame->size, rank = frame->rank, count = sight->count;
  if (count == size) return true;
  double *direction = sight->lines[count].direction, *move = frame->moves[count].at;
  memcpy(move, gradient->at, size * sizeof *move);
  matrix_solve(frame->factor, move, size);
  memset(direction, 0, rank * sizeof *direction);
  for (size_t j = 0; j < size; j++) vector_add(direction, move[j], tangent(frame, j), rank);
  double whole = sqrt(vector_dot(direction, direction, rank));
  if (!(whole > 0 && isfinite(whole))) return false;
  for (size_t c = 0; c < count; c++) {
    double overlap = vector_dot(direction, sight->lines[c].direction, rank);
    vector_add(direction, -overlap, sight->lines[c].direction, rank);
    vector_add(move, -overlap, frame->moves[c].at, size);
  }
  double length = sqrt(vector_dot(direction, direction, rank));
  if (length < DEPENDENT * whole) return true;
  for (size_t a = 0; a < rank; a++) direction[a] /= length;
  for (size_t j = 0; j < size; j++) move[j] /= length;
  frame->rises[count] = vector_dot(gradient->at, move, size);
  frame->readers[sight->count++] = reader;
  return true;
}

// A derived target's slopes, from wider secants if it has steps.
static bool read_gradient(const Pilot *pilot, const Reader *reader, const Point *theta,
                          Point *gradient, Error *error) {
  const Problem *problem = pilot->problem;
  if (!reader_slopes(reader, problem, theta, &pilot->steps, SECANT, gradient, error)) return false;
  return vector_dot(gradient->at, gradient->at, problem->parameter_count) > 0 ||
         reader_slopes(reader, problem, theta, &pilot->steps, 2, gradient, error);
}

static bool add_lines(Frame *frame, Targets targets, const Point *theta, Error *error) {
  const Parameter *parameters = frame->pilot->problem->parameters;
  for (size_t t = 0; t < (targets.count > 0 ? targets.count : frame->size); t++) {
    const Reader *reader = targets.count > 0 ? &targets.readers[t] : NULL;
    Point gradient = {0};
    if (reader && reader->quantity->derive) {
      if (!read_gradient(frame->pilot, reader, theta, &gradient, error)) return false;
    } else {
      size_t j = reader ? reader->quantity->parameter : t;
      if (parameters[j].lower == parameters[j].upper) continue;
      gradient.at[j] = 1;
    }
    if (!add_line(frame, reader, &gradient)) frame->sight->doubt = 1;
  }
  return true;
}

// Least squares for the move, on what the lines leave of a member.
static void set_estimator(Frame *frame) {
  Sight *sight = frame->sight;
  size_t size = frame->size, rank = frame->rank;
  for (size_t a = 0; a < rank; a++) {
    Point column = {0};
    for (size_t j = 0; j < size; j++) column.at[j] = tangent(frame, j)[a];
    matrix_solve(frame->factor, column.at, size);
    for (size_t j = 0; j < size; j++) sight->estimator[j * rank + a] = column.at[j];
  }
  for (size_t j = 0; j < size; j++) {
    double *row = &sight->estimator[j * rank];
    for (size_t c = 0; c < sight->count; c++)
      vector_add(row, -vector_dot(row, sight->lines[c].direction, rank), sight->lines[c].direction,
                 rank);
    for (size_t k = 0; k <= j; k++)
      frame->covariance[j * size + k] = frame->covariance[k * size + j] =
          vector_dot(row, &sight->estimator[k * rank], rank);
  }
}

// Where a change in the target moves a parameter far more than the rest of a member does, that
// parameter's bounds tell of the target, and a member that seems to be past them is unusual.
static void set_firmness(const Frame *frame) {
  for (size_t j = 0; j < frame->size; j++) {
    double variance = frame->covariance[j * frame->size + j], pull = 0;
    for (size_t c = 0; c < frame->sight->count; c++)
      pull += frame->moves[c].at[j] * frame->moves[c].at[j];
    frame->sight->firmness.at[j] =
        variance > 0 ? pull / (pull + EVEN_PULL * variance) / variance : 0;
  }
}

// Holding a derived target still is a curved path, which bends the line in its turn.
static bool bend_with_target(const Frame *frame, size_t c, const Point *theta, Error *error) {
  const Reader *reader = frame->readers[c];
  const Pilot *pilot = frame->pilot;
  Point here, there;
  if (!reader || !reader->quantity->derive || frame->sight->count > 1) return true;
  if (!reader_slopes(reader, pilot->problem, theta, &pilot->steps, SECANT, &here, error))
    return false;
  for (size_t j = 0; j < frame->size; j++) {
    if (pilot->steps.at[j] == 0) continue;
    Point moved = *theta;
    moved.at[j] = parameter_shift(&pilot->problem->parameters[j], theta->at[j],
                                  SECANT * pilot->signs.at[j] * pilot->steps.at[j]);
    if (!reader_slopes(reader, pilot->problem, &moved, &pilot->steps, SECANT, &there, error))
      return false;
    double distance = (moved.at[j] - theta->at[j]) / pilot->steps.at[j];
    for (size_t k = 0; k <= j; k++)
      frame->sight->lines[c].bend[pilot_pair(j, k)] -=
          (there.at[k] - here.at[k]) / distance / frame->rises[c];
  }
  return true;
}

// Projects the pilot's rows on the line: first each parameter's slopes, centred, then the base.
static void project_rows(const Frame *frame) {
  const Pilot *pilot = frame->pilot;
  size_t rows = pilot->rows, releases = frame->cloud->releases;
  memset(frame->sight->rows, 0, (frame->size + 1) * rows * sizeof(double));
  for (size_t j = 0; j <= frame->size; j++) {
    const double *cloud = j < frame->size ? &pilot->slopes[j * releases * rows] : pilot->base;
    double *projected = &frame->sight->rows[j * rows];
    for (size_t r = 0; r < releases; r++)
      lanes_add_multiple(projected, frame->sight->weights[r], &cloud[r * rows], rows);
    lanes_add_constant(projected, -lanes_sum(projected, rows) / (double)rows, rows);
  }
}

// The typical size of x' bend x / 2 beyond its mean: the root of the trace of (bend covariance)^2.
static double bend_size(const Frame *frame, const double *bend) {
  size_t size = frame->size;
  double product[SQUARE], trace = 0;
  for (size_t j = 0; j < size; j++) {
    Point row = {0};
    for (size_t k = 0; k < size; k++)
      row.at[k] = bend[k <= j ? pilot_pair(j, k) : pilot_pair(k, j)];
    for (size_t k = 0; k < size; k++)
      product[j * size + k] = vector_dot(row.at, &frame->covariance[k * size], size);
  }
  for (size_t j = 0; j < size; j++)
    for (size_t k = 0; k < size; k++) trace += product[j * size + k] * product[k * size + j];
  return sqrt(larger(trace, 0));
}

// The squared error that the pilot's few rows leave in a line: in how the other parameters move the
// mean along it, and in how its own move does.
static double slope_error(const Frame *frame, const double *move, double *own) {
  size_t size = frame->size, rows = frame->pilot->rows;
  double others = 0;
  *own = 0;
  for (size_t j = 0; j < size; j++) {
    for (size_t k = 0; k <= j; k++) {
      double error = lanes_dot(&frame->sight->rows[j * rows], &frame->sight->rows[k * rows], rows) *
                     (j == k ? 1 : 2) / (double)(rows * rows);
      others += error * frame->covariance[j * size + k];
      *own += error * move[j] * move[k];
    }
  }
  return larger(others, 0);
}

// The information in the releases' spreads about a move, which no direction captures.
static double spread_information(const Frame *frame, const double *move) {
  const Pilot *pilot = frame->pilot;
  size_t rows = pilot->rows, releases = frame->cloud->releases;
  double information = 0;
  for (size_t r = 0; r < releases; r++) {
    if (frame->cloud->spread[r] == 0 || pilot->spread[r] == 0) continue;
    double widening = 0;
    for (size_t j = 0; j < frame->size; j++)
      widening += move[j] * lanes_dot(&pilot->slopes[(j * releases + r) * rows],
                                      &pilot->base[r * rows], rows);
    widening /= (double)rows * pilot->spread[r] * pilot->spread[r];
    information += 2 * widening * widening;
  }
  return information;
}

// How far, in standard deviations, the mean may stray from its tangents over a move. A target that
// is weakly identified takes so long a move that the tangents say little about it.
static double drift_over(const Frame *frame, const double *move) {
  double drift = 0, *bend = frame->sight->weights;
  for (size_t j = 0; j < frame->size; j++) {
    cloud_coordinates(frame->cloud, &frame->pilot->bends[pilot_pair(j, j) * frame->cloud->releases],
                      bend);
    // A bend along the tangent only changes the pace, and not the path.
    const double *along = tangent(frame, j);
    double length = vector_dot(along, along, frame->rank);
    if (length > 0)
      vector_add(bend, -vector_dot(bend, along, frame->rank) / length, along, frame->rank);
    drift += move[j] * move[j] * sqrt(vector_dot(bend, bend, frame->rank)) / 2;
  }
  return drift;
}

// The share of a correction to keep, given its square and that of its error. One that is large is
// no longer a small term of a series, and is shrunk too.
static double share_to_keep(double square, double noise) {
  return square > 0 ? square / (square + noise + 3 * square * square) : 0;
}

// Finds the line's bend and widening, and adds to the doubt.
static bool correct_line(const Frame *frame, size_t c, const Point *theta, Error *error) {
  Sight *sight = frame->sight;
  Line *line = &sight->lines[c];
  const Pilot *pilot = frame->pilot;
  size_t size = frame->size, rows = pilot->rows, releases = frame->cloud->releases;
  cloud_weights(frame->cloud, line->direction, sight->weights);
  for (size_t pair = 0; pair < pilot_pair(size, 0); pair++)
    line->bend[pair] = vector_dot(sight->weights, &pilot->bends[pair * releases], releases);
  if (!bend_with_target(frame, c, theta, error)) return false;
  project_rows(frame);
  const double *base = &sight->rows[size * rows];
  double variance = lanes_dot(base, base, rows) + 1e-300;
  for (size_t j = 0; j < size; j++)
    line->widening.at[j] = lanes_dot(&sight->rows[j * rows], base, rows) / variance;

  double own = 0, noise = slope_error(frame, frame->moves[c].at, &own),
         bend = bend_size(frame, line->bend);
  noise *= 1 + DOUBT.roughness * pilot->roughness;
  double widening = matrix_form(frame->covariance, line->widening.at, size);
  double spread = spread_information(frame, frame->moves[c].at);
  double drift = drift_over(frame, frame->moves[c].at);
  for (size_t j = 0; j < size; j++) line->widening.at[j] *= share_to_keep(widening, noise);
  for (size_t pair = 0; pair < pilot_pair(size, 0); pair++)
    line->bend[pair] *= share_to_keep(bend * bend, 2 * noise);
  double doubt = DOUBT.noise * sqrt(noise) + DOUBT.own_noise * own + DOUBT.bend * bend +
                 DOUBT.widening * widening + DOUBT.spread * spread * spread +
                 DOUBT.drift * drift * drift;
  sight->doubt = doubt < 1 ? larger(sight->doubt, doubt) : 1;
  return true;
}

bool sight_take(Sight *sight, const Pilot *pilot, Targets targets, const Point *theta,
                const Cloud *cloud, Error *error) {
  Frame frame;
  frame.sight = sight;
  frame.pilot = pilot;
  frame.cloud = cloud;
  frame.size = pilot->problem->parameter_count;
  frame.rank = cloud->rank;
  sight->count = 0;
  sight->doubt = 0;
  factor_information(&frame);
  if (!add_lines(&frame, targets, theta, error)) return false;
  if (sight->count == 0 || sight->count >= cloud->rank) sight->doubt = 1;
  set_estimator(&frame);
  set_firmness(&frame);
  for (size_t c = 0; c < sight->count && sight->doubt < 1; c++)
    if (!correct_line(&frame, c, theta, error)) return false;
  return true;
}
