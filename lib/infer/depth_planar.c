// Halfspace depth (Tukey 1975) and simplicial depth (Liu 1990), exact on a line and in the plane,
// where both follow from the members' angles around each one (Rousseeuw and Ruts 1996).
//
// Both are counts, and all members on the hull share the lowest: often over 5% of them, so that
// nothing could be rejected. Members of equal depth are therefore ordered by their distance.
#include "infer/depth.h"

#include <math.h>

#include "infer/lanes.h"

// Places and angles that differ by less than this are the same.
static const double SAME = 1e-9;
// Angles are measured along a diamond, which keeps their order and needs no trigonometry.
static const double HALF_TURN = 2, NO_ANGLE = -1;

enum { CORNERS = 12 };

static double pairs(double count) { return count * (count - 1) / 2; }

// Between 0 and 1.
static double tie_break(double distance) { return distance / (distance + 4); }

static void score_line(const Ranker *ranker, const Cloud *cloud, double *scores) {
  const double *axis = cloud->rank > 0 ? cloud->axes : cloud->distances;
  size_t *order = ranker->indices, members = cloud->members;
  depth_sort_members(cloud, axis, 1, order);
  for (size_t first = 0, end = 0; first < members; first = end) {
    while (end < members && axis[order[end]] - axis[order[first]] <= SAME) end++;
    double left = (double)first, right = (double)(members - end), score = fabs(left - right);
    if (ranker->kind == DEPTH_HALFSPACE) score = fmax(left, right);
    if (ranker->kind == DEPTH_SIMPLICIAL) score = pairs(left) + pairs(right);
    for (size_t i = first; i < end; i++)
      scores[order[i]] = score + tie_break(cloud->distances[order[i]]);
  }
}

VECTORISED static void measure_angles(const Cloud *cloud, double from_x, double from_y,
                                      double *restrict angles) {
  const double *xs = cloud->axes, *ys = cloud->axes + cloud->stride;
#pragma omp simd
  for (size_t i = 0; i < cloud->stride; i++) {
    double x = xs[i] - from_x, y = ys[i] - from_y, size = fabs(x) + fabs(y);
    double angle = HALF_TURN - copysign(1 + x / (size + 1e-300), y);
    angles[i] = size > SAME ? angle : NO_ANGLE;
  }
}

static size_t bucket_of(double angle, double lowest, double scale) {
  return (size_t)(int64_t)((angle - lowest) * scale);
}

// Sorts the angles that exist into `sorted`, and counts them. Buckets over their range leave little
// for the insertion sort to do.
static size_t sort_angles(double *angles, size_t members, size_t *starts, double *sorted) {
  size_t count = 0, buckets = 2 * members;
  double lowest = 2 * HALF_TURN, highest = 0;
  for (size_t i = 0; i < members; i++) {
    if (angles[i] == NO_ANGLE) continue;
    lowest = angles[i] < lowest ? angles[i] : lowest;
    highest = angles[i] > highest ? angles[i] : highest;
    angles[count++] = angles[i];
  }
  double scale = (double)(buckets - 1) / (highest - lowest + SAME);
  memset(starts, 0, (buckets + 1) * sizeof *starts);
  for (size_t i = 0; i < count; i++) starts[bucket_of(angles[i], lowest, scale) + 1]++;
  for (size_t b = 1; b < buckets; b++) starts[b] += starts[b - 1];
  for (size_t i = 0; i < count; i++)
    sorted[starts[bucket_of(angles[i], lowest, scale)]++] = angles[i];
  for (size_t i = 1; i < count; i++) {
    double angle = sorted[i];
    size_t place = i;
    for (; place > 0 && sorted[place - 1] > angle; place--) sorted[place] = sorted[place - 1];
    sorted[place] = angle;
  }
  return count;
}

// What lies around a place: the most members in an open halfplane beside it, and the triangles of
// members that miss it.
typedef struct Surroundings {
  double most, triangles;
} Surroundings;

static Surroundings look_around(const Ranker *ranker, const Cloud *cloud, double x, double y) {
  double *angles = ranker->scratch, *sorted = ranker->scratch + cloud->stride;
  measure_angles(cloud, x, y, angles);
  size_t count = sort_angles(angles, cloud->members, ranker->indices, sorted), most = 0;
  for (size_t i = 0; i < count; i++) sorted[count + i] = sorted[i] + 2 * HALF_TURN;
  double triangles = 0;
  for (size_t first = 0, end = 0; first < count; first++) {
    while (sorted[end] < sorted[first] + HALF_TURN - SAME) end++;
    most = size_max(most, end - first);
    triangles += pairs((double)(end - first - 1));
  }
  return (Surroundings){(double)most, triangles};
}

static double score_member(const Ranker *ranker, const Cloud *cloud, size_t i) {
  Surroundings around = look_around(ranker, cloud, cloud->axes[i], cloud->axes[cloud->stride + i]);
  return (ranker->kind == DEPTH_HALFSPACE ? around.most : around.triangles) +
         tie_break(cloud->distances[i]);
}

// A bound on the scores within this squared distance. No place in a polygon has a lower halfspace
// depth than all its corners, and among n members a place of depth k, up to n / 4, lies in at least
// k^2 (n / 2 - k) triangles.
static double bound_within(const Ranker *ranker, const Cloud *cloud, double distance) {
  double radius = sqrt(distance) / cos(M_PI / CORNERS), most = 0, n = (double)cloud->members;
  for (int corner = 0; corner < CORNERS; corner++) {
    double angle = 2 * M_PI * corner / CORNERS;
    most = fmax(most, look_around(ranker, cloud, radius * cos(angle), radius * sin(angle)).most);
  }
  if (ranker->kind == DEPTH_HALFSPACE) return most + 1;
  double k = fmin(n - most - 1, n / 4);
  return pairs(n - 1) * (n - 3) / 3 - (k > 0 ? k * k * (n / 2 - k) : 0) + 1;
}

// Scores ring after ring from the outside in, until all that is left lies deeper than both the
// observed release and the `wanted` most unusual. Those members share the bound as their score.
static bool score_rings(const Ranker *ranker, const Cloud *cloud, size_t wanted, double *scores,
                        Error *error) {
  size_t rows = cloud->members - 1;
  memset(scores, 0, rows * sizeof *scores);
  scores[rows] = score_member(ranker, cloud, rows);
  double outer = INFINITY;
  for (size_t count = 2 * wanted; outer >= 0; count += count / 2) {
    double inner = count < rows ? order_largest(cloud->distances, rows, count) : -1;
    for (size_t i = 0; i < rows; i++) {
      if (cloud->distances[i] <= inner || cloud->distances[i] > outer) continue;
      if (!control_continue(ranker->control, error)) return false;
      scores[i] = score_member(ranker, cloud, i);
    }
    outer = inner;
    if (inner < 0 || inner > cloud->distances[rows]) continue;
    double bound = bound_within(ranker, cloud, inner);
    if (bound + 1 > fmin(scores[rows], order_largest(scores, rows, wanted))) continue;
    for (size_t i = 0; i < rows; i++)
      if (cloud->distances[i] <= inner) scores[i] = bound;
    break;
  }
  return true;
}

// The farthest member is a corner of the hull, so its depth is the lowest and its tie-break the
// highest. When that is the observed one by a long way, the distances give the same count.
static bool observed_is_far_out(const Cloud *cloud) {
  double observed = cloud->distances[cloud->members - 1];
  return order_count_at_least(cloud->distances, cloud->members, observed / 2) == 1;
}

bool depth_planar(const Ranker *ranker, const Cloud *cloud, size_t wanted, double *scores,
                  Error *error) {
  if (cloud->rank <= 1) {
    score_line(ranker, cloud, scores);
    return true;
  }
  if (observed_is_far_out(cloud)) {
    memcpy(scores, cloud->distances, cloud->members * sizeof *scores);
    return true;
  }
  return score_rings(ranker, cloud, wanted, scores, error);
}
