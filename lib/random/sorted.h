// A huge sample whose order does not matter, kept as sums of powers at checkpoints along its order
// statistics. It takes a small fraction of the sample's memory, yet answers exactly.
#pragma once

#include "base/error.h"
#include "random/seeds.h"

enum { SORTED_MAX_DEGREE = 4 };

typedef struct SortedSample SortedSample;

// `size` independent standard variates, as a fixed function of the key, the law and the size.
SortedSample *sorted_sample_create(StreamKey key, SeedLaw law, size_t size, size_t degree,
                                   Error *error);

// For k from 0 to the degree, sets `sums[k]` to the sum of z^k over the variates z below
// `threshold`, which may be infinite. Does not allocate, and threads may share a sample.
void sorted_sample_sums_below(const SortedSample *sample, double threshold, double *sums);

void sorted_sample_free(SortedSample *sample);
