// Spatial depth (Vardi and Zhang 2000; Serfling 2002): 1 less the length of the mean unit vector
// from a member to the others. Standard coordinates make it independent of the releases' units.
#include "infer/depth.h"

#include <math.h>

#include "infer/lanes.h"

// Members closer than this are one point, and have no direction between them.
static const double SAME_PLACE = 1e-9;

// Adds the unit vector from member `from` to each member's sum.
VECTORISED static void add_directions(const Cloud *cloud, size_t from, double *restrict scales,
                                      double *restrict sums) {
  size_t stride = cloud->stride;
  for (size_t i = 0; i < stride; i += LANES) *(Lanes *)&scales[i] = (Lanes){0};
  for (size_t a = 0; a < cloud->rank; a++) {
    const double *axis = &cloud->axes[a * stride];
    for (size_t i = 0; i < stride; i += LANES) {
      Lanes offset = *(const Lanes *)&axis[i] - axis[from];
      *(Lanes *)&scales[i] += offset * offset;
    }
  }
#pragma omp simd
  for (size_t i = 0; i < stride; i++) {
    double apart = scales[i] > SAME_PLACE * SAME_PLACE;
    scales[i] = apart / sqrt(scales[i] + 1e-300);
  }
  for (size_t a = 0; a < cloud->rank; a++) {
    const double *axis = &cloud->axes[a * stride];
    for (size_t i = 0; i < stride; i += LANES)
      *(Lanes *)&sums[a * stride + i] +=
          (*(const Lanes *)&axis[i] - axis[from]) * *(Lanes *)&scales[i];
  }
}

bool depth_spatial(const Ranker *ranker, const Cloud *cloud, double *scores, Error *error) {
  // On a line the sum only counts the members on either side, as the halfspace depth does.
  if (cloud->rank <= 1) return depth_planar(ranker, cloud, scores, error);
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
