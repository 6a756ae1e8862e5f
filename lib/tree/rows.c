#include "tree/rows.h"

#include "base/memory.h"

static void read_matrix(const SeedRows *rows, SeedBlock block, double *out) {
  for (size_t r = 0; r < block.rows; r++) {
    size_t row = size_min(block.first_row + r, rows->count - 1);
    const double *cells =
        rows->matrix + row * rows->row_stride + block.first_column * rows->column_stride;
    for (size_t c = 0; c < block.columns; c++)
      out[c * block.rows + r] = cells[c * rows->column_stride];
  }
}

void seed_rows_read(const SeedRows *rows, SeedLaw law, SeedBlock block, double *out) {
  if (rows->matrix) {
    read_matrix(rows, block, out);
    return;
  }
  seeds_fill(rows->key, law, block, out);
  for (size_t r = rows->count - block.first_row; r < block.rows; r++)
    for (size_t c = 0; c < block.columns; c++)
      out[c * block.rows + r] = out[c * block.rows + r - 1];
}
