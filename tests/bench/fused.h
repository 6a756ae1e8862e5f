// Models of models.repro written by hand as single loops: the speed that an interpreter can hope
// for.
#pragma once

#include <stddef.h>

// Seeds are stored tile by tile, and within a tile column by column.
enum { FUSED_ROWS = 200, FUSED_TILE = 40, FUSED_MOST_RELEASES = 5 };

typedef struct FusedModel {
  const char *name;
  size_t releases;
  double theta[5];
  // Fills the cloud, release by release, and gives the number of its rows that are at least as far
  // out as the observed release, by Mahalanobis distance.
  int (*evaluate)(const double *seeds, const double *theta, const double *observed,
                  double cloud[][FUSED_ROWS]);
} FusedModel;

// Ends with a row of zeros.
extern const FusedModel FUSED_MODELS[];
