// The R repro samples at one theta together with the observed release, which is the last member,
// and their standard coordinates: uncorrelated, with mean 0 and variance 1.
#pragma once

#include "base/arena.h"

typedef struct Cloud {
  size_t releases, members, stride;
  double *values; // by release
  double *live;   // 1 for each member, and 0 in the padding after them

  size_t rank;       // the dimension of the members' span
  double *axes;      // `rank` arrays of standard coordinates, 0 in the padding
  double *distances; // squared Mahalanobis distances from the centre
  double *centre;    // per release
  double *spread;    // per release: its standard deviation
  double *loadings;  // release j is centre[j] + the sum of loadings[j * releases + a] * axis a
  size_t *leaders;   // per axis: the release that brought it
  double rounding;   // the relative error that rounding of the values leaves in a coordinate
} Cloud;

bool cloud_create(Cloud *cloud, size_t releases, size_t rows, Arena *arena, Error *error);

// Adds the observed release to the repro samples in `values`, and computes everything else.
void cloud_standardise(Cloud *cloud, const double *observed);

// The `rank` standard coordinates of a change in the releases.
void cloud_coordinates(const Cloud *cloud, const double *change, double *coordinates);

// The weight of each release in the standard coordinate along `direction`.
void cloud_weights(const Cloud *cloud, const double *direction, double *weights);

// The observed release j less the mean of the repro samples.
double cloud_gap(const Cloud *cloud, size_t release);
