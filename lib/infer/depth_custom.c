// The user's depth. It sees the members in sorted order, so it cannot favour the observed one.
#include "infer/depth.h"

#include <stdlib.h>

#include "infer/matrix.h"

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

static void sort_bucket(size_t *order, size_t count, SortKeys *keys) {
  enum { LONGEST_BY_INSERTION = 12 };
  if (count > LONGEST_BY_INSERTION) {
    qsort_r(order, count, sizeof *order, compare_members, keys);
    return;
  }
  for (size_t i = 1; i < count; i++) {
    size_t member = order[i], place = i;
    for (; place > 0 && compare_members(&order[place - 1], &member, keys) > 0; place--)
      order[place] = order[place - 1];
    order[place] = member;
  }
}

// The first standard coordinate rises with the first release, unless that is constant. Most members
// are within 4 of its centre.
static size_t bucket_of(const Cloud *cloud, size_t member) {
  double share = cloud->rank > 0 && cloud->leaders[0] == 0 ? cloud->axes[member] / 8 + 0.5 : 0;
  return (size_t)(clamped(share, 0, 1) * (double)(cloud->members - 1));
}

void depth_sort_members(const Cloud *cloud, const double *arrays, size_t columns, size_t *order) {
  SortKeys keys = {arrays, columns, cloud->stride};
  size_t members = cloud->members, *ends = order + cloud->stride;
  memset(ends, 0, (members + 1) * sizeof *ends);
  for (size_t i = 0; i < members; i++) ends[bucket_of(cloud, i) + 1]++;
  for (size_t b = 1; b < members; b++) ends[b] += ends[b - 1];
  for (size_t i = 0; i < members; i++) order[ends[bucket_of(cloud, i)]++] = i;
  for (size_t b = 0, start = 0; b < members; start = ends[b++])
    sort_bucket(order + start, ends[b] - start, &keys);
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
