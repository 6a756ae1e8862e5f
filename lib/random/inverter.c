#include "random/inverter.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "random/curve.h"
#include "random/steps.h"

typedef enum Method { INVALID, CLOSED_FORM, BY_STEPS, BY_CURVE, ONE_BY_ONE } Method;

struct Inverter {
  const Family *family;
  size_t draws;
  double parameters[FAMILY_MAX_PARAMETERS];
  Method method;
  Steps steps;
  Curve *curve;
};

static bool reserve_steps(Steps *steps, size_t draws, Error *error) {
  steps->capacity = 8;
  while (steps->capacity < STEPS_MAX_CAPACITY && steps->capacity / 8 < draws) steps->capacity *= 2;
  return (steps->below = memory_raw(steps->capacity, sizeof *steps->below, error)) &&
         (steps->guide = memory_raw(steps->capacity, sizeof *steps->guide, error));
}

Inverter *inverter_create(const Family *family, size_t draws, Error *error) {
  Inverter *inverter = memory_zeroed(1, sizeof *inverter, error);
  if (!inverter) return NULL;
  inverter->family = family;
  inverter->draws = draws;
  if (family->linked) inverter->curve = memory_aligned(1, sizeof(Curve), error);
  if ((family->linked && !inverter->curve) ||
      (family->mass_ratio && !reserve_steps(&inverter->steps, draws, error))) {
    inverter_free(inverter);
    return NULL;
  }
  return inverter;
}

static Method build(Inverter *inverter) {
  const Family *family = inverter->family;
  const double *at = inverter->parameters;
  if (!family->valid(at)) return INVALID;
  if (family->invert) return CLOSED_FORM;
  if (family->linked && curve_build(inverter->curve, family, at, inverter->draws)) return BY_CURVE;
  if (family->mass_ratio && steps_build(&inverter->steps, family, at, inverter->draws))
    return BY_STEPS;
  return ONE_BY_ONE;
}

void inverter_prepare(Inverter *inverter, const double *parameters) {
  size_t size = inverter->family->parameter_count * sizeof *parameters;
  // A search often moves only parameters that this draw does not use.
  if (inverter->method != INVALID && memcmp(inverter->parameters, parameters, size) == 0) return;
  memcpy(inverter->parameters, parameters, size);
  inverter->method = build(inverter);
}

void inverter_apply(const Inverter *inverter, const double *uniforms, double *out, size_t count) {
  const Family *family = inverter->family;
  const double *at = inverter->parameters;
  switch (inverter->method) {
  case BY_STEPS: steps_apply(&inverter->steps, family, at, uniforms, out, count); break;
  case BY_CURVE: curve_apply(inverter->curve, family, at, uniforms, out, count); break;
  case CLOSED_FORM:
    memmove(out, uniforms, count * sizeof *out);
    family->invert(at, out, count);
    break;
  case ONE_BY_ONE:
    for (size_t i = 0; i < count; i++) out[i] = family->quantile(uniforms[i], at, true, false);
    break;
  case INVALID:
    for (size_t i = 0; i < count; i++) out[i] = NAN;
  }
}

void inverter_free(Inverter *inverter) {
  if (!inverter) return;
  free(inverter->steps.below);
  free(inverter->steps.guide);
  free(inverter->curve);
  free(inverter);
}
