#include "infer/point.h"

#include <math.h>

#include "base/memory.h"
#include "infer/matrix.h"

// A secant narrower than this share of the parameter's value would show mostly rounding.
static const double NARROWEST_SECANT = 1e-10;
// A secant is straight when its middle is off by less than this share of its rise.
static const double MOST_BEND = 0.01;
static const double HAIR = 1e-12;

double parameter_shift(const Parameter *parameter, double value, double offset) {
  if (parameter->integer) offset = copysign(larger(round(fabs(offset)), 1), offset);
  return clamped(value + offset, parameter->lower, parameter->upper);
}

double parameter_first_step(const Parameter *parameter, double value) {
  double step =
      smaller(parameter->upper - parameter->lower, value != 0 ? 8 * fabs(value) : INFINITY) / 64;
  return step > 0 && isfinite(step) && !(parameter->integer && step < 1) ? step : 1;
}

double parameter_second_offset(const Parameter *parameter, double value, double offset,
                               double least_share) {
  double opposite = parameter_shift(parameter, value, -offset) - value;
  if (fabs(opposite) >= least_share * fabs(offset)) return opposite;
  double nearer = parameter_shift(parameter, value, least_share * offset) - value;
  return nearer == offset ? 0 : nearer;
}

bool point_move_inside(Point *theta, const Problem *problem) {
  bool moved = false;
  for (size_t j = 0; j < problem->parameter_count; j++) {
    const Parameter *parameter = &problem->parameters[j];
    double value = theta->at[j], width = parameter->upper - parameter->lower;
    if (parameter->integer || (value != parameter->lower && value != parameter->upper)) continue;
    double offset = HAIR * larger(smaller(width, 1), fabs(value));
    theta->at[j] = parameter_shift(parameter, value, value == parameter->lower ? offset : -offset);
    moved |= theta->at[j] != value;
  }
  return moved;
}

bool reader_open(Reader *reader, const Quantity *quantity, const Control *control, Error *error) {
  *reader = (Reader){.quantity = quantity};
  if (!quantity->derive || !quantity->workers.open) return true;
  reader->worker = quantity->workers.open(quantity->workers.context, control, error);
  return reader->worker != NULL;
}

void reader_close(Reader *reader) {
  if (reader->worker) reader->quantity->workers.close(reader->worker);
  reader->worker = NULL;
}

bool reader_value(const Reader *reader, const Point *theta, double *value, Error *error) {
  const Quantity *quantity = reader->quantity;
  if (quantity->derive) return quantity->derive(reader->worker, theta->at, value, error);
  *value = theta->at[quantity->parameter];
  return true;
}

// The slope of a secant around theta, and whether its two halves agree.
typedef struct Secant {
  double slope;
  bool straight;
} Secant;

static bool read_secant(const Reader *reader, const Parameter *parameter, Point theta, size_t j,
                        double offset, Secant *secant, Error *error) {
  double centre = theta.at[j], places[3], values[3];
  for (int i = 0; i < 3; i++) {
    theta.at[j] = places[i] =
        i == 1 ? centre : parameter_shift(parameter, centre, (i - 1) * offset);
    if (!reader_value(reader, &theta, &values[i], error)) return false;
  }
  secant->slope = (values[2] - values[0]) / (places[2] - places[0]);
  double bend = values[1] - values[0] - secant->slope * (places[1] - places[0]);
  secant->straight = parameter->integer || fabs(bend) <= MOST_BEND * fabs(values[2] - values[0]);
  return true;
}

bool reader_slopes(const Reader *reader, const Problem *problem, const Point *theta,
                   const Point *steps, double share, Point *slopes, Error *error) {
  for (size_t j = 0; j < problem->parameter_count; j++) {
    const Parameter *parameter = &problem->parameters[j];
    double size = fabs(theta->at[j]),
           offset = larger(share * steps->at[j], NARROWEST_SECANT * size);
    Secant secant = {.straight = true};
    if (steps->at[j] > 0 && !read_secant(reader, parameter, *theta, j, offset, &secant, error))
      return false;
    // Beside a pole at 0, as of a ratio or a logarithm, only the parameter's own size is a scale.
    if (!secant.straight && size > 0 && share * size < offset &&
        !read_secant(reader, parameter, *theta, j, share * size, &secant, error))
      return false;
    slopes->at[j] = isfinite(secant.slope * steps->at[j]) ? secant.slope * steps->at[j] : 0;
  }
  return true;
}
