// The local searches. Each moves a site within a region, in which it starts.
#pragma once

#include "infer/region.h"

// Brings the cloud's mean close to the observed release, from however far. It ignores the depth.
// It stops once `enough` is more than a step could gain, in squared standard deviations.
void local_fit(Search *search, const Region *region, Site *site, double enough);

#define LOCAL_CLOSE 0.1

// Raises the margin until theta is accepted or a peak is reached. Returns whether it is accepted.
bool local_climb(Search *search, const Region *region, Site *site);

// Enters the region, fits if the cloud is far off, and climbs. The site may start outside.
bool local_settle(Search *search, const Region *region, Site *site);

// Looks both ways along a move of one unit in the peak's metric, and keeps the highest in `best`.
void local_sweep(Search *search, const Region *region, const Site *peak, const Point *move,
                 Site *best);

// Settles afresh from places around a peak, to find a higher one. The site ends at the highest.
bool local_restart(Search *search, const Region *region, Site *site);

// How many trials to wander for. Each near miss adds the least again, up to the most.
typedef struct Patience {
  size_t least, most;
  double near; // a near miss lacks less margin than this times the root of the threshold
} Patience;

// Wanders at random among near misses, until a point is accepted. This finds the specks that a
// model with steps scatters beyond the main body of its confidence set.
bool local_wander(Search *search, const Region *region, Site *site, Patience patience);

// Whether the scores jump with theta near the site, so that slopes tell only part of the story.
bool local_is_rough(Search *search, const Region *region, Site *site);

// How long to wander before giving up on a peak.
Patience local_patience(Search *search, const Region *region, Site *site);
