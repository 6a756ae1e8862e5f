// The user's depth. It sees the members in sorted order, so it cannot favour the observed one.
#include "infer/depth.h"

#include <stdlib.h>

typedef struct SortKeys {
  const double *arrays;
  size_t columns, stride;
} SortKeys;

static int compare_members(const void *first, const void *second, void *context) {
  const SortKeys *keys = context;
  size_t a = *(const size_t *)first, b = *(const size_t *)second;
  for (size_t j = 0; j < keys->columns; j++) {
    const double *column = &keys->arrays[j * keys->stride];
    if (column[a] != column[b]) return column[a] < column[b] ? -1 : 1;
  }
  return 0;
}

void depth_sort_members(const Cloud *cloud, const double *arrays, size_t columns, size_t *order) {
  SortKeys keys = {arrays, columns, cloud->stride};
  for (size_t i = 0; i < cloud->members; i++) order[i] = i;
  qsort_r(order, cloud->members, sizeof *order, compare_members, &keys);
}

bool depth_custom(const Ranker *ranker, const Point *theta, const Cloud *cloud, double *scores,
                  Error *error) {
  size_t stride = cloud->stride, *order = ranker->indices;
  double *depths = ranker->scratch, *sorted = ranker->scratch + stride;
  depth_sort_members(cloud, cloud->values, cloud->releases, order);
  for (size_t j = 0; j < cloud->releases; j++)
    for (size_t i = 0; i < cloud->members; i++)
      sorted[j * stride + i] = cloud->values[j * stride + order[i]];
  if (!ranker->depth->score(ranker->worker, theta->at, sorted, stride, depths, error)) return false;
  for (size_t i = 0; i < cloud->members; i++) scores[order[i]] = -depths[i];
  return true;
}
