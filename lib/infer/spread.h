// An endless sequence of points that covers a box at every scale.
#pragma once

#include "infer/region.h"

Point spread_point(const Problem *problem, const Region *region, size_t index);
