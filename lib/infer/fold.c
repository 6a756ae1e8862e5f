#include "infer/fold.h"

#include <math.h>
#include <stdlib.h>

#include "infer/matrix.h"
#include "infer/spread.h"

// In standard deviations: two stops this near could be confused, and are on different turns of the
// path if one between them is this far from both.
static const double NEAR = 3, FAR = 10;

enum { STOPS = 40 };

typedef struct Stop {
  double value;
  double *centre, *spread;
} Stop;

static int compare_stops(const void *first, const void *second) {
  double a = ((const Stop *)first)->value, b = ((const Stop *)second)->value;
  return (a > b) - (a < b);
}

// Whether the means are more than `limit` apart, with `unit` choosing between the two spreads.
static bool are_apart(const Stop *a, const Stop *b, size_t releases, double limit,
                      double (*unit)(double, double)) {
  double squares = 0;
  for (size_t r = 0; r < releases; r++) {
    double gap = a->centre[r] - b->centre[r];
    if (gap != 0) gap /= unit(a->spread[r], b->spread[r]);
    squares += gap * gap;
  }
  return squares > limit * limit;
}

static bool turns_back(const Stop *first, const Stop *last, size_t releases) {
  if (are_apart(first, last, releases, NEAR, smaller)) return false;
  for (const Stop *stop = first + 1; stop < last; stop++)
    if (are_apart(first, stop, releases, FAR, larger) &&
        are_apart(last, stop, releases, FAR, larger))
      return true;
  return false;
}

// Fills in the stops at which the model runs, and counts them.
static size_t make_stops(Pilot *pilot, size_t j, double *room, Stop *stops) {
  const Problem *problem = pilot->problem;
  size_t releases = problem->release_count, count = 0;
  Region line;
  region_whole(&line, problem);
  Point middle = spread_point(problem, &line, 0);
  for (size_t k = 0; k < problem->parameter_count; k++)
    if (k != j) region_limit(&line, problem, k, middle.at[k], middle.at[k]);
  for (size_t index = 0; index < STOPS; index++, room += 2 * releases) {
    Point theta = spread_point(problem, &line, 2 * index);
    Error failure;
    if (!pilot_measure_base(pilot, &theta, &failure)) continue;
    stops[count++] = (Stop){theta.at[j], room, room + releases};
    memcpy(room, pilot->centre, releases * sizeof *room);
    memcpy(room + releases, pilot->spread, releases * sizeof *room);
  }
  qsort(stops, count, sizeof *stops, compare_stops);
  return count;
}

bool fold_find(Pilot *pilot, size_t j, Arena *arena, bool *folds, Error *error) {
  size_t releases = pilot->problem->release_count;
  double *room = ARENA_NEW(arena, double, 2 * releases * STOPS, error);
  if (!room) return false;
  Stop stops[STOPS];
  size_t count = make_stops(pilot, j, room, stops);
  *folds = false;
  for (size_t first = 0; first < count; first++)
    for (size_t last = first + 2; last < count && !*folds; last++)
      *folds = turns_back(&stops[first], &stops[last], releases);
  return control_continue(pilot->control, error);
}
