// One end of an interval: the farthest that a quantity goes over the confidence set.
#pragma once

#include "infer/survey.h"

typedef struct End {
  Search *search;
  const Survey *survey; // of the declared bounds; its first peak is accepted
  const Reader *reader;
  double sign;      // 1 for the upper end, and -1 for the lower; a level is the quantity times this
  double tolerance; // 0 for the default

  double coarseness; // how many times wider it is for now

  double centre;     // the level of the best-fitting point
  double scale;      // about its standard error
  double challenged; // the level up to which finds need no new challenge
  double level;      // the highest at an accepted point
  Site witness;
  Point refuter;  // the best point just past the end; the witness if there is no such point
  bool stuck;     // no parameter values at all were found past the end
  bool unbounded; // nothing was found to limit the level
  size_t seen;    // how many of the search's accepted points `level` takes into account
} End;

End end_start(Search *search, const Survey *survey, const Reader *reader, double sign,
              double tolerance);

// Follows the set outward from each accepted peak.
void end_march(End *end);

// Tries in every way to find an accepted point past the end, and moves the end until none is found.
// Says whether there was anything to do: other searches' finds can reopen an end.
bool end_challenge(End *end);

// Brings the end to its tolerance, after the last challenge.
void end_finish(End *end);

// The quantity's value at the end, rounded outward.
double end_value(const End *end);

// Marks the declared bounds that hold the end back.
void end_find_limits(End *end, Limits *limits);
