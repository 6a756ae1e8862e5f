// Densities, distribution functions and quantiles, by element.
#include <math.h>

#include "tree/kernels.h"

enum { INTERRUPT_PERIOD = 4096 };

void call_parameters(const Call *call, size_t i, double *parameters) {
  for (size_t k = 1; k < call->argument_count; k++)
    parameters[k - 1] = operand_at(&call->arguments[k], i);
}

static double evaluate(Op op, const Detail *detail, double x, const double *parameters) {
  const Family *family = family_get(detail->family);
  if (isnan(x) || !family->valid(parameters)) return NAN;
  if (op == OP_DENSITY) return family->density(x, parameters, detail->log);
  return (op == OP_QUANTILE ? family->quantile : family->distribution)(
      x, parameters, !detail->upper_tail, detail->log);
}

static void map_family(Op op, const Call *call) {
  for (size_t i = 0; i < call->length; i++) {
    if (i % INTERRUPT_PERIOD == INTERRUPT_PERIOD - 1 && call_interrupted(call)) {
      call_spoil(call);
      return;
    }
    double parameters[FAMILY_MAX_PARAMETERS];
    call_parameters(call, i, parameters);
    call->out[i] = evaluate(op, call->detail, operand_at(&call->arguments[0], i), parameters);
  }
}

void kernel_density(const Call *call) { map_family(OP_DENSITY, call); }
void kernel_distribution(const Call *call) { map_family(OP_DISTRIBUTION, call); }
void kernel_quantile(const Call *call) { map_family(OP_QUANTILE, call); }
