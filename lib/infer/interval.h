// Intervals from a search that is open, for those who go on to use it.
#pragma once

#include "infer/search.h"

// Fills one interval per parameter, and leaves the points that were accepted in the search.
bool interval_simultaneous(Search *search, const SearchOptions *options, Arena *arena,
                           Interval *results);
