// The coordinates come from modified Gram-Schmidt on the centred releases. Unlike a factorisation
// of the covariance, this tells a nearly singular cloud from a singular one to full precision.
#include "infer/cloud.h"

#include <float.h>
#include <math.h>

#include "infer/lanes.h"
#include "infer/matrix.h"

// A release is dependent when those before it leave less than this share of its spread.
static const double DEPENDENT = 1e-7;
// A release is constant when its spread is less than this share of its size.
static const double CONSTANT = 16 * DBL_EPSILON;

bool cloud_create(Cloud *cloud, size_t releases, size_t rows, Arena *arena, Error *error) {
  size_t stride = size_round_up(rows + 1, LANES);
  *cloud = (Cloud){
      .releases = releases,
      .members = rows + 1,
      .stride = stride,
      .values = lanes_array(arena, releases * stride, error),
      .live = lanes_array(arena, stride, error),
      .axes = lanes_array(arena, releases * stride, error),
      .distances = lanes_array(arena, stride, error),
      .centre = ARENA_NEW(arena, double, releases, error),
      .spread = ARENA_NEW(arena, double, releases, error),
      .loadings = ARENA_NEW(arena, double, releases *releases, error),
      .leaders = ARENA_NEW(arena, size_t, releases, error),
  };
  if (arena->failed) return false;
  for (size_t i = 0; i <= rows; i++) cloud->live[i] = 1;
  return true;
}

// Writes release j, centred and in units of its mean size so that no square overflows, as the next
// axis. Returns its variance in those units.
VECTORISED static double centre_release(Cloud *cloud, size_t j, double *unit) {
  size_t blocks = cloud->stride / LANES;
  const Lanes *values = (const Lanes *)cloud->values + j * blocks, *live = (Lanes *)cloud->live;
  Lanes *axis = (Lanes *)cloud->axes + cloud->rank * blocks;
  double share = 1 / (double)cloud->members;
  Lanes sum = {0}, size = {0}, squares = {0};
  for (size_t i = 0; i < blocks; i++) {
    Lanes part = values[i] * share;
    sum += part;
    size += LANES_ABS(part);
  }
  double centre = cloud->centre[j] = LANES_SUM(sum);
  *unit = larger(LANES_SUM(size), DBL_MIN);
  double scale = 1 / *unit;
  for (size_t i = 0; i < blocks; i++) {
    axis[i] = (values[i] - centre) * (scale * live[i]);
    squares += axis[i] * axis[i];
  }
  return LANES_SUM(squares) * share;
}

// Scales the next axis to variance 1, and adds its squares to the distances.
VECTORISED static void keep_axis(Cloud *cloud, double scale) {
  size_t blocks = cloud->stride / LANES;
  Lanes *axis = (Lanes *)cloud->axes + cloud->rank * blocks, *distances = (Lanes *)cloud->distances;
  bool first = cloud->rank++ == 0;
  for (size_t i = 0; i < blocks; i++) {
    axis[i] *= scale;
    distances[i] = first ? axis[i] * axis[i] : distances[i] + axis[i] * axis[i];
  }
}

// Whether the repro samples' release j is the observed one, but for rounding. The mean of equal
// numbers is itself rounded, so their tiny variance about it proves nothing.
static bool is_constant(const Cloud *cloud, size_t j, double variance) {
  if (variance > DBL_EPSILON) return false;
  const double *values = &cloud->values[j * cloud->stride];
  double observed = values[cloud->members - 1], least = observed, most = observed;
  for (size_t i = 0; i < cloud->members; i++) {
    least = smaller(least, values[i]);
    most = larger(most, values[i]);
  }
  return most - least <= CONSTANT * larger(fabs(least), fabs(most));
}

static void add_release(Cloud *cloud, size_t j) {
  size_t stride = cloud->stride;
  double *axis = &cloud->axes[cloud->rank * stride],
         *loadings = &cloud->loadings[j * cloud->releases];
  double unit = 0, variance = centre_release(cloud, j, &unit), share = 1 / (double)cloud->members;
  for (size_t a = 0; a < cloud->releases; a++) loadings[a] = 0;
  cloud->spread[j] = 0;
  if (is_constant(cloud, j, variance)) return;
  cloud->spread[j] = unit * sqrt(variance);
  for (size_t a = 0; a < cloud->rank; a++) {
    double loading = lanes_dot(axis, &cloud->axes[a * stride], stride) * share;
    lanes_add_multiple(axis, -loading, &cloud->axes[a * stride], stride);
    loadings[a] = unit * loading;
  }
  double left = sqrt(cloud->rank > 0 ? lanes_dot(axis, axis, stride) * share : variance);
  if (cloud->rank > 0 && left <= DEPENDENT * sqrt(variance) + CONSTANT) return;
  loadings[cloud->rank] = unit * left;
  cloud->leaders[cloud->rank] = j;
  cloud->rounding = larger(cloud->rounding, DBL_EPSILON / left);
  keep_axis(cloud, 1 / left);
}

void cloud_standardise(Cloud *cloud, const double *observed) {
  for (size_t j = 0; j < cloud->releases; j++) {
    double *values = &cloud->values[j * cloud->stride];
    values[cloud->members - 1] = observed[j];
    for (size_t i = cloud->members; i < cloud->stride; i++) values[i] = 0;
  }
  cloud->rank = 0;
  cloud->rounding = 0;
  for (size_t j = 0; j < cloud->releases; j++) add_release(cloud, j);
  if (cloud->rank == 0)
    for (size_t i = 0; i < cloud->stride; i++) cloud->distances[i] = 0;
}

void cloud_coordinates(const Cloud *cloud, const double *change, double *coordinates) {
  for (size_t a = 0; a < cloud->rank; a++) {
    const double *loadings = &cloud->loadings[cloud->leaders[a] * cloud->releases];
    coordinates[a] =
        (change[cloud->leaders[a]] - vector_dot(loadings, coordinates, a)) / loadings[a];
  }
}

void cloud_weights(const Cloud *cloud, const double *direction, double *weights) {
  size_t releases = cloud->releases;
  for (size_t j = 0; j < releases; j++) weights[j] = 0;
  for (size_t a = cloud->rank; a-- > 0;) {
    double left = direction[a];
    for (size_t b = a + 1; b < cloud->rank; b++)
      left -= weights[cloud->leaders[b]] * cloud->loadings[cloud->leaders[b] * releases + a];
    weights[cloud->leaders[a]] = left / cloud->loadings[cloud->leaders[a] * releases + a];
  }
}

double cloud_gap(const Cloud *cloud, size_t release) {
  size_t rows = cloud->members - 1;
  double observed = cloud->values[release * cloud->stride + rows];
  return (observed - cloud->centre[release]) * (1 + 1 / (double)rows);
}
