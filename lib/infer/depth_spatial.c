// Spatial depth (Vardi and Zhang 2000; Serfling 2002): 1 less the length of the mean unit vector
// from a member to the others. Standard coordinates make it independent of the releases' units.
#include "infer/depth.h"

#include <math.h>

#include "infer/lanes.h"

// Members closer than this are one point, and have no direction between them.
static const double SAME_PLACE = 1e-9;

// Replaces each square by one over its root, or by 0 if it is tiny. Single precision, and then two
// of Newton's steps, is quicker than a root and a division in double.
static inline __attribute__((always_inline)) void invert_roots(double *squares, size_t first,
                                                               size_t end) {
#pragma omp simd simdlen(16)
  for (size_t i = first; i < end; i++) {
    double square = squares[i], apart = square > SAME_PLACE * SAME_PLACE;
    double scale = apart * (1 / sqrtf((float)square + 1e-30F));
    scale *= 1.5 - 0.5 * square * scale * scale;
    squares[i] = scale * (1.5 - 0.5 * square * scale * scale);
  }
}

// Adds the unit vectors between member `from` and each later one to the sums of both.
VECTORISED static void add_directions(const Cloud *cloud, size_t from, double *restrict scales,
                                      double *restrict sums) {
  size_t stride = cloud->stride, first = from / LANES * LANES;
  for (size_t i = first; i < stride; i += LANES) {
    Lanes squares = {0};
    for (const double *axis = cloud->axes; axis < cloud->axes + cloud->rank * stride;
         axis += stride) {
      Lanes offset = *(const Lanes *)&axis[i] - axis[from];
      squares += offset * offset;
    }
    *(Lanes *)&scales[i] = squares * *(const Lanes *)&cloud->live[i];
  }
  invert_roots(scales, first, stride);
  for (size_t i = first; i < from; i++) scales[i] = 0;
  for (size_t a = 0; a < cloud->rank; a++) {
    const double *axis = &cloud->axes[a * stride];
    Lanes total = {0};
    for (size_t i = first; i < stride; i += LANES) {
      Lanes part = (*(const Lanes *)&axis[i] - axis[from]) * *(Lanes *)&scales[i];
      *(Lanes *)&sums[a * stride + i] += part;
      total += part;
    }
    sums[a * stride + from] -= LANES_SUM(total);
  }
}

bool depth_spatial(const Ranker *ranker, const Cloud *cloud, double *scores, Error *error) {
  // On a line the sum only counts the members on either side, as the halfspace depth does.
  if (cloud->rank <= 1) return depth_planar(ranker, cloud, cloud->members, scores, error);
  size_t stride = cloud->stride;
  double *sums = ranker->scratch + stride;
  memset(sums, 0, cloud->rank * stride * sizeof *sums);
  for (size_t from = 0; from < cloud->members; from++) {
    if (!control_continue(ranker->control, error)) return false;
    add_directions(cloud, from, ranker->scratch, sums);
  }
  for (size_t i = 0; i < cloud->members; i++) {
    double squares = 0;
    for (size_t a = 0; a < cloud->rank; a++) squares += sums[a * stride + i] * sums[a * stride + i];
    // The odds of the length, which unlike the length keep growing outside the cloud.
    scores[i] = sqrt(squares) / ((double)cloud->members - sqrt(squares));
  }
  return true;
}
