// One end of an interval: the farthest that a quantity goes over the confidence set.
#pragma once

#include <math.h>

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
  bool flat;      // the margin falls only slowly past the end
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

// ---- Shared by end.c, march.c and challenge.c ---------------------------------------------------

// NULL for a derived quantity.
const Parameter *end_parameter(const End *end);

// The highest level that the declared bounds allow, as far as is known.
double end_ceiling(const End *end);

double end_level_at(const End *end, const Point *theta);

// How much the level changes over one unit of the site's metric, roughly.
double end_scale_at(const End *end, const Site *site);

// The end's distance from the best-fitting point; or less, if the quantity changes far more slowly
// at the end than there, as a ratio does away from its pole.
double end_reach(const End *end);

// How far past `level` a refutation must hold. Near 0 or a bound it shrinks, so that the end of a
// parameter that spans orders of magnitude keeps its leading digits.
double end_gap_at(const End *end, double level);

// The region from one level to another. False if its box is empty.
bool end_between(const End *end, double level, double last, Region *region);

static inline bool end_beyond(const End *end, double level, Region *region) {
  return end_between(end, level, INFINITY, region);
}

// Takes in the points that were accepted since the last call, with the shape of a site near them.
void end_absorb(End *end, const Site *near);

bool end_is_final(const End *end);

// Walks outward from an accepted site, until the level just past it is refuted from there.
void end_march_from(End *end, Site site, double stride);
