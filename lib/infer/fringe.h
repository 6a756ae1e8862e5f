// A penalty for lying clear outside all other members in one coordinate.
//
// Distances miss this on the short side of a skewed coordinate. The variance of 20 records can lie
// only 3 standard deviations below its mean, however absurdly large the true variance is taken to
// be, and yet no repro sample comes near it.
#pragma once

#include "infer/cloud.h"

// The coordinate has mean 0, and is 0 in the padding.
void fringe_add_penalty(const double *coordinate, const Cloud *cloud, double *scores);
