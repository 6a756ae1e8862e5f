// The part of the parameter space that a search is confined to, and the best moves within it.
#pragma once

#include "infer/quadratic.h"
#include "infer/search.h"

// No search goes past the horizon toward an infinite bound, and a bound this far away is one.
#define REGION_HORIZON 1e150
#define REGION_FAR 1e149

// Holds where a derived quantity lies within a range.
typedef struct Band {
  const Reader *reader;
  double lower, upper;
} Band;

typedef struct Region {
  Point lower, upper; // whole numbers for an integer parameter
  size_t band_count;
  Band bands[INFER_MAX_PARAMETERS];
} Region;

// The declared bounds.
void region_whole(Region *region, const Problem *problem);

// These narrow the region, and say whether its box still holds any point.
bool region_limit(Region *region, const Problem *problem, size_t parameter, double lower,
                  double upper);
bool region_require(Region *region, const Problem *problem, const Reader *reader, double lower,
                    double upper);

static inline bool region_frees(const Region *region, size_t parameter) {
  return region->lower.at[parameter] < region->upper.at[parameter];
}

size_t region_free_count(const Region *region, size_t size);

bool region_holds(Search *search, const Region *region, const Point *theta);

// Moves theta to the point of the region that is nearest in the site's metric. False if none is
// found.
bool region_enter(Search *search, const Region *region, const Site *site, Point *theta);

// Enters the region from theta and tries the point reached.
Verdict region_try(Search *search, const Region *region, const Site *site, Point theta);

// The moves from a point that end in a region, with its bands taken as straight. A move counts the
// site's steps in each parameter, and costs x' (metric + damping) x plus a linear part.
typedef struct Moves {
  const Problem *problem;
  const Region *region;
  const Site *site;
  Point origin;
  Quadratic quadratic;
} Moves;

void moves_prepare(Moves *moves, Search *search, const Region *region, const Site *site,
                   const Point *origin, double damping);

// Confines each integer parameter to the whole number that suits this linear cost.
void moves_fix_integers(Moves *moves, const double *cost);

void moves_cheapest(Moves *moves, const double *cost, double *move);

// Where `length` times the move ends, within the region's box.
Point moves_end(const Moves *moves, const double *move, double length);
