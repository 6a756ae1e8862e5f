// Kernels that move elements about, or count where they fall.
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "random/lanes.h"
#include "tree/kernels.h"

void kernel_concat(const Call *call) {
  double *out = call->out;
  for (size_t i = 0; i < call->argument_count; i++) {
    memcpy(out, call->arguments[i].data, call->arguments[i].length * sizeof *out);
    out += call->arguments[i].length;
  }
}

// Positions are in range or NaN, since OP_POSITION or the tree's builder made them.
void kernel_gather(const Call *call) {
  const double *x = call->arguments[0].data;
  const double *positions = call->arguments[1].data;
  for (size_t i = 0; i < call->length; i++)
    call->out[i] = isnan(positions[i]) ? NAN : x[(ptrdiff_t)positions[i]];
}

void kernel_scatter(const Call *call) {
  const Operand *positions = &call->arguments[1];
  if (operand_has_nan(positions)) {
    call_spoil(call);
    return;
  }
  memcpy(call->out, call->arguments[0].data, call->length * sizeof *call->out);
  for (size_t i = 0; i < positions->length; i++)
    call->out[(ptrdiff_t)positions->data[i]] = operand_at(&call->arguments[2], i);
}

typedef struct Bins {
  double lower, upper, scale;
  size_t count;
} Bins;

// Scaling finds the bin, except next to an edge, where rounding may be off. Those elements, and
// any outside the bins, get -1.
VECTORISED static void find_clear_bins(Bins bins, const double *x, size_t length, int *found) {
  const double near_edge = 1e-6;
  double count = (double)bins.count;
#pragma omp simd
  for (size_t i = 0; i < length; i++) {
    double place = (x[i] - bins.lower) * bins.scale;
    double inside = lane_select((place > 0) & (place < count), place, 0);
    int bin = (int)inside;
    found[i] = bin | -(fabs(inside - bin - 0.5) >= 0.5 - near_edge);
  }
}

// For an x within the bins: the edges decide.
static size_t exact_bin(Bins bins, double x) {
  double place = (x - bins.lower) * bins.scale;
  size_t bin = place < (double)bins.count ? (size_t)(ptrdiff_t)place : bins.count - 1;
  while (bin > 0 && x < histogram_edge(bins.lower, bins.upper, bin, bins.count)) bin--;
  while (bin + 1 < bins.count && x >= histogram_edge(bins.lower, bins.upper, bin + 1, bins.count))
    bin++;
  return bin;
}

void kernel_histogram(const Call *call) {
  enum { PIECE_LENGTH = 1024 };
  const Operand x = call->arguments[0];
  Bins bins = {call->arguments[1].data[0], call->arguments[2].data[0], .count = call->length};
  bins.scale = (double)bins.count / (bins.upper - bins.lower);
  bool defined = bins.lower < bins.upper;
  double *counts = call->out;
  memset(counts, 0, call->length * sizeof *counts);
  for (size_t first = 0; defined && first < x.length; first += PIECE_LENGTH) {
    const double *piece = x.data + first;
    size_t length = size_min(PIECE_LENGTH, x.length - first);
    int found[PIECE_LENGTH];
    find_clear_bins(bins, piece, length, found);
    for (size_t i = 0; i < length; i++) {
      if (found[i] >= 0)
        counts[found[i]]++;
      else if (piece[i] >= bins.lower && piece[i] <= bins.upper)
        counts[exact_bin(bins, piece[i])]++;
      else if (isnan(piece[i]))
        defined = false;
    }
    if (call_interrupted(call)) defined = false;
  }
  if (!defined) call_spoil(call);
}

static size_t count_below(double x, const Operand *breaks) {
  size_t below = 0;
  size_t open = breaks->length;
  for (; open > 1; open -= open / 2) below += breaks->data[below + open / 2 - 1] < x ? open / 2 : 0;
  return below + (open == 1 && breaks->data[below] < x);
}

void kernel_count_below(const Call *call) {
  const double *x = call->arguments[0].data;
  bool spoilt = operand_has_nan(&call->arguments[1]);
  for (size_t i = 0; i < call->length; i++)
    call->out[i] = spoilt || isnan(x[i]) ? NAN : (double)count_below(x[i], &call->arguments[1]);
}
