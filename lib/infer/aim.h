// The default depth, which weighs most the directions that speak of what the question is about.
#pragma once

#include "infer/cloud.h"
#include "infer/point.h"

// What a question is about. With no readers, it is about all parameters at once.
typedef struct Targets {
  const Reader *readers;
  size_t count;
} Targets;

// How the observed release's score comes about, roughly: the sum of the squares of `count` aimed
// coordinates, plus `weight` times its squared distance.
typedef struct Focus {
  size_t count;
  Point coordinates;
  double weight;
  double doubt; // in the aim, where one was taken
} Focus;

typedef struct Aim Aim;

// False when no direction could be left out, so that the depth is Mahalanobis's.
bool aim_can_help(const Problem *problem, Targets targets);

// Close an aim that is not NULL also after a failure.
bool aim_open(Aim **aim, const Problem *problem, Targets targets, const Control *control,
              Arena *arena, Error *error);
void aim_close(Aim *aim);

bool aim_score(Aim *aim, const Point *theta, const Cloud *cloud, double *scores, Focus *focus,
               Error *error);
