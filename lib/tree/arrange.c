// Kernels that move elements about, or count where they fall.
#include <math.h>
#include <string.h>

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

// Scaling finds the bin, except next to an edge, where rounding may be off and the edges decide.
static size_t bin_of(double x, double lower, double upper, double scale, size_t bins) {
  const double near_edge = 1e-6;
  double place = (x - lower) * scale;
  size_t bin = place < (double)bins ? (size_t)(ptrdiff_t)place : bins - 1;
  if (fabs(place - (double)bin - 0.5) < 0.5 - near_edge) return bin;
  while (bin > 0 && x < histogram_edge(lower, upper, bin, bins)) bin--;
  while (bin + 1 < bins && x >= histogram_edge(lower, upper, bin + 1, bins)) bin++;
  return bin;
}

void kernel_histogram(const Call *call) {
  const Operand x = call->arguments[0];
  double lower = call->arguments[1].data[0];
  double upper = call->arguments[2].data[0];
  double scale = (double)call->length / (upper - lower);
  bool defined = lower < upper;
  memset(call->out, 0, call->length * sizeof *call->out);
  for (size_t i = 0; defined && i < x.length; i++) {
    if (x.data[i] >= lower && x.data[i] <= upper)
      call->out[bin_of(x.data[i], lower, upper, scale, call->length)]++;
    else
      defined = !isnan(x.data[i]);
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
