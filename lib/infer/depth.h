// Ranks the observed release among the members of a cloud, under any depth. Every depth treats the
// members alike, and that alone makes the p-value exact.
#pragma once

#include "infer/aim.h"
#include "infer/order.h"

// What a depth makes of a cloud.
typedef struct Ranking {
  size_t count; // of repro samples that are at least as unusual as the observed release

  // The rest only guides the search. Scores rise with how unusual a member is, on about the scale
  // of a squared Mahalanobis distance.
  double *scores;
  double threshold; // the score of the repro sample that the observed release must not pass
  double margin;    // how far it is from passing it: continuous in theta if the model is
  Focus focus;
} Ranking;

typedef enum DepthKind {
  DEPTH_AUTO,
  DEPTH_MAHALANOBIS,
  DEPTH_SPATIAL,
  DEPTH_HALFSPACE,
  DEPTH_SIMPLICIAL,
  DEPTH_CUSTOM,
} DepthKind;

// A depth with its scratch space, for one thread.
typedef struct Ranker {
  DepthKind kind;
  const Depth *depth;
  const Control *control;
  void *worker; // of a custom depth
  Aim *aim;     // of the default depth
  double *scratch;
  size_t *indices;
  OrderHints hints;
} Ranker;

// `targets` says what the default depth aims at. Close the ranker also after a failure.
bool ranker_open(Ranker *ranker, const Problem *problem, const Depth *depth, Targets targets,
                 const Control *control, Arena *arena, Error *error);
void ranker_close(Ranker *ranker);

const char *ranker_name(const Ranker *ranker);

// Whether the depth is a count of members.
static inline bool ranker_counts(const Ranker *ranker) {
  return ranker->kind == DEPTH_HALFSPACE || ranker->kind == DEPTH_SIMPLICIAL;
}

// The margin is at least 0, but for rounding, exactly when the count is at least `needed`.
bool ranker_rank(Ranker *ranker, const Point *theta, const Cloud *cloud, size_t needed,
                 Ranking *ranking, Error *error);

// The depths other than Mahalanobis's and the default. Each writes one score per member. The planar
// ones are exact only for the `wanted` most unusual, and all as unusual as the observed release.
bool depth_spatial(const Ranker *ranker, const Cloud *cloud, double *scores, Error *error);
bool depth_planar(const Ranker *ranker, const Cloud *cloud, size_t wanted, double *scores,
                  Error *error);
bool depth_custom(const Ranker *ranker, const Point *theta, const Cloud *cloud, double *scores,
                  Error *error);

// Sorts the indices of the members by the first of `columns` arrays, then the second, and so on.
// The first must rise with the first release, and `order` has the room of a ranker's `indices`.
void depth_sort_members(const Cloud *cloud, const double *arrays, size_t columns, size_t *order);
