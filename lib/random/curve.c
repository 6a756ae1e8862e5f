// Nodes are chosen in y and carried to s by the distribution function, which costs a tenth of a
// quantile. The idea is that of Derflinger, Hormann and Leydold, "Random variate generation by
// numerical inversion when only the density is known" (2010).
#include "random/curve.h"

#include "base/memory.h"
#include "random/lanes.h"

// A curve costs about as much as this many quantiles.
enum { FEWEST_DRAWS = 64 };

// The curve leaves out tails in which this many of the draws are expected to fall.
static const double DRAWS_PER_TAIL = 0.25;

// The error allowed in y, which is the relative error in x. It shrinks with a narrow distribution,
// down to what rounding allows.
static const double TOLERANCE = 1e-10, ROUNDING = 2e-14;

enum { MOST_TRIES = 2 * CURVE_MAX_PIECES, MOST_HALVINGS = 200 };

// As shares of a piece: the Chebyshev-Lobatto nodes, and where the error peaks between them.
static const double NODES[CURVE_ORDER] = {0, 0.0495, 0.1883, 0.3887, 0.6113, 0.8117, 0.9505, 1};
static const double CHECKS[] = {0.11, 0.5, 0.89};

typedef struct Point {
  double y, s;
} Point;

typedef struct Law {
  const LinkedLaw *linked;
  const double *parameters;
} Law;

static Point point_at(Law law, double y) {
  return (Point){y, law.linked->log_odds(y, law.parameters)};
}

// A point whose s is a little below `s`, or NaN; and one above it, which shows the slope there.
static Point find_start(Law law, double s, Point *above) {
  Point low = point_at(law, -1), high = point_at(law, 1);
  for (int i = 0; i < MOST_HALVINGS && !(low.s <= s && high.s > s); i++) {
    bool down = low.s > s;
    Point kept = down ? low : high, next = point_at(law, 2 * kept.y);
    low = down ? next : kept;
    high = down ? kept : next;
  }
  for (int i = 0; i < MOST_HALVINGS && !(high.s - low.s < 2); i++) {
    Point middle = point_at(law, (low.y + high.y) / 2);
    *(middle.s <= s ? &low : &high) = middle;
  }
  *above = high;
  return high.s - low.s < 2 ? low : (Point){NAN, NAN};
}

// The polynomial in x through the points (x[i], c[i]), by divided differences, in place.
static void interpolate(const double *x, double *c) {
  for (int order = 1; order < CURVE_ORDER; order++)
    for (int i = CURVE_ORDER - 1; i >= order; i--) c[i] = (c[i] - c[i - 1]) / (x[i] - x[i - order]);
  for (int node = CURVE_ORDER - 2; node >= 0; node--)
    for (int i = node; i < CURVE_ORDER - 1; i++) c[i] -= x[node] * c[i + 1];
}

// Fits a piece of this width in y, and gives its error as a multiple of what is allowed.
static double fit_piece(Law law, Point start, double width, double *coefficients, Point *end) {
  double offsets[CURVE_ORDER] = {0};
  coefficients[0] = 0;
  for (int i = 1; i < CURVE_ORDER; i++) {
    *end = point_at(law, start.y + width * NODES[i]);
    offsets[i] = end->s - start.s;
    coefficients[i] = end->y - start.y;
    if (!(offsets[i] > offsets[i - 1] && isfinite(offsets[i]))) return INFINITY;
  }
  interpolate(offsets, coefficients);
  coefficients[0] = start.y;
  double slope = width / (end->s - start.s), worst = 0;
  double allowed = TOLERANCE * fmin(1, slope) + ROUNDING * (1 + fabs(start.y) + slope);
  for (size_t i = 0; i < COUNT_OF(CHECKS); i++) {
    Point check = point_at(law, start.y + width * CHECKS[i]);
    double error = fabs(lane_polynomial(coefficients, check.s - start.s) - check.y);
    worst = isnan(error) ? INFINITY : fmax(worst, error / allowed);
  }
  return worst;
}

static void build_guide(Curve *curve) {
  curve->cells_per_unit = CURVE_CELLS / (curve->starts[curve->count] - curve->starts[0]);
  size_t cell = 0;
  for (size_t piece = 0; piece < curve->count; piece++) {
    size_t last = (size_t)((curve->starts[piece + 1] - curve->starts[0]) * curve->cells_per_unit);
    for (; cell <= last; cell++) curve->guide[cell] = (uint8_t)piece;
  }
}

bool curve_build(Curve *curve, const Family *family, const double *parameters, size_t draws) {
  if (draws < FEWEST_DRAWS) return false;
  Law law = {family->linked, parameters};
  double reach = log(draws / DRAWS_PER_TAIL);
  Point end, start = find_start(law, -reach, &end);
  double width = (end.y - start.y) / (end.s - start.s);
  curve->count = 0;
  curve->starts[0] = start.s;
  for (int tries = 0; tries < MOST_TRIES && start.s < reach && curve->count < CURVE_MAX_PIECES;
       tries++) {
    double error = fit_piece(law, start, width, curve->coefficients[curve->count], &end);
    if (error <= 1) {
      start = end;
      curve->starts[++curve->count] = end.s;
    }
    // The error goes as the width to the power of the order.
    width *= fmin(fmax(0.8 * pow(error, -1.0 / CURVE_ORDER), 0.25), 2);
  }
  if (curve->count > 0) build_guide(curve);
  return curve->count > 0;
}

enum { BATCH = 128 };

// Turns each s into y, and lists those that no piece covers. Copying each value's coefficients into
// a row lets the polynomials be evaluated in vectors, with no slow gathers.
VECTORISED static size_t follow_pieces(const Curve *curve, double *values, size_t count,
                                       size_t *missed) {
  double first = curve->starts[0], last = curve->starts[curve->count];
  double cells_per_unit = curve->cells_per_unit;
  double rows[BATCH][CURVE_ORDER];
  int cells[BATCH];
  size_t misses = 0;
#pragma omp simd
  for (size_t i = 0; i < count; i++) {
    double s = values[i];
    cells[i] = (int)lane_select((s >= first) & (s < last), (s - first) * cells_per_unit, -1);
  }
  for (size_t i = 0; i < count; i++) {
    size_t piece = 0;
    if (cells[i] < 0) {
      missed[misses++] = i;
      values[i] = first;
    } else {
      piece = curve->guide[cells[i]];
    }
    while (values[i] > curve->starts[piece + 1]) piece++;
    values[i] -= curve->starts[piece];
    memcpy(rows[i], curve->coefficients[piece], sizeof rows[i]);
  }
#pragma omp simd
  for (size_t i = 0; i < count; i++) values[i] = lane_polynomial(rows[i], values[i]);
  return misses;
}

static void unlink_values(Law law, double *values, size_t count) {
  switch (law.linked->link) {
  case LINK_LOGIT: lanes_expit(values, count); break;
  case LINK_ASINH: lanes_sinh(values, count); break;
  case LINK_LOG:
    lanes_exp(values, count);
    lanes_affine(0, law.linked->unit(law.parameters), values, count);
  }
}

void curve_apply(const Curve *curve, const Family *family, const double *parameters,
                 const double *uniforms, double *out, size_t count) {
  double values[BATCH];
  size_t missed[BATCH];
  for (size_t done = 0; done < count; done += BATCH) {
    size_t batch = size_min(BATCH, count - done);
    lanes_logit(uniforms + done, values, batch);
    size_t misses = follow_pieces(curve, values, batch, missed);
    unlink_values((Law){family->linked, parameters}, values, batch);
    for (size_t i = 0; i < misses; i++)
      values[missed[i]] = family->quantile(uniforms[done + missed[i]], parameters, true, false);
    memcpy(out + done, values, batch * sizeof *out);
  }
}
