// The seed matrix of a fit: each cell is a fixed function of the key, its law, row and column.
#pragma once

#include "random/stream.h"

typedef enum SeedLaw { SEED_UNIFORM, SEED_NORMAL, SEED_LAPLACE, SEED_EXPONENTIAL } SeedLaw;

typedef struct SeedBlock {
  size_t first_row, rows; // `rows` is from 1 to 8
  size_t first_column, columns;
} SeedBlock;

// Writes the block's standard variates to `out[column * block.rows + row]`.
void seeds_fill(StreamKey key, SeedLaw law, SeedBlock block, double *out);

// Turns uniforms, 0 and 1 included, into standard variates through the law's quantile function.
void seeds_from_uniforms(SeedLaw law, double *values, size_t count);

// The next standard variates of a stream.
void seeds_draw(Stream *stream, SeedLaw law, double *out, size_t count);
