// The global stage of a search: a spread of trials over a region, and local searches from the
// promising ones, which go on for as long as they turn up anything new.
#pragma once

#include "infer/region.h"

enum { SURVEY_MAX_PEAKS = 24 };

typedef struct Survey {
  LIST(struct Spot) spots;
  LIST(Site) peaks; // distinct places where local searches ended, the best first
  size_t drawn;     // points of the sequence, including those that could not enter the region
  bool rough;       // at the best peak, if it is accepted
} Survey;

// `hint` is NULL, or a point with NaN where it names no value. With `must_accept`, the survey tries
// much harder before it ends without an accepted point. There are no peaks if it found no point of
// the region.
void survey_run(Survey *survey, Search *search, const Region *region, const double *hint,
                bool must_accept);

bool survey_has_accepted(const Survey *survey);

// Climbs within a part of the surveyed region from the best spots there, to an accepted point if
// it can.
bool survey_revisit(const Survey *survey, Search *search, const Region *part, Site *site);

void survey_free(Survey *survey);
