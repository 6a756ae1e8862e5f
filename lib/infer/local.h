// The local searches. Each moves a site within a region, in which it starts.
#pragma once

#include "infer/region.h"

// Brings the cloud's mean close to the observed release, from however far. It ignores the depth.
void local_fit(Search *search, const Region *region, Site *site);

// Raises the margin until theta is accepted or a peak is reached. Returns whether it is accepted.
bool local_climb(Search *search, const Region *region, Site *site);

// Enters the region, fits if the cloud is far off, and climbs. The site may start outside.
bool local_settle(Search *search, const Region *region, Site *site);

// Settles afresh from places around a peak, to find a higher one. The site ends at the highest.
bool local_restart(Search *search, const Region *region, Site *site);

// Wanders at random among near misses for `trials` trials, or until one is accepted. This finds
// the specks that a model with steps scatters beyond the main body of its confidence set.
bool local_wander(Search *search, const Region *region, Site *site, size_t trials);

// Whether the scores jump with theta near the site, so that slopes tell only part of the story.
bool local_is_rough(Search *search, const Region *region, Site *site);

// How long to wander before giving up on a peak.
size_t local_patience(const Search *search, const Region *region, const Site *site, bool rough);
