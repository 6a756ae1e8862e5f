// The geometry of the default depth at one theta: the directions in which a member tells of the
// targets, and how the other parameters distort them. It is all in the cloud's standard coordinates
// and the pilot's steps.
#pragma once

#include "infer/aim.h"
#include "infer/pilot.h"

// One aimed coordinate of a member y, whose other parameters seem to be off by the move x:
// (direction' y - x' bend x / 2) / sqrt(1 + 2 widening' x).
typedef struct Line {
  double *direction;
  double *bend; // by pilot_pair
  Point widening;
} Line;

typedef struct Sight {
  size_t count;
  Line lines[INFER_MAX_PARAMETERS]; // with orthonormal directions
  double *estimator;                // per parameter: its part of x is this times y
  Point firmness;                   // per parameter: the cost of a squared step past its bounds
  double doubt; // 0 for a straight model with exact slopes, and about 1 where aiming is futile

  double *tangents, *weights, *rows; // scratch
} Sight;

bool sight_create(Sight *sight, const Pilot *pilot, Arena *arena, Error *error);

// Takes the sight from the pilot's measurement at theta.
bool sight_take(Sight *sight, const Pilot *pilot, Targets targets, const Point *theta,
                const Cloud *cloud, Error *error);
