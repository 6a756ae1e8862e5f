// Turns many uniforms into quantiles of one distribution, far faster than one call each.
// A discrete family's results are exact. A continuous one's are within a checked error.
#pragma once

#include "base/error.h"
#include "random/family.h"

typedef struct Inverter Inverter;

// Sets aside all the memory needed to serve about `draws` uniforms per set of parameters. The
// count picks the method, and a small one may mean no table at all.
Inverter *inverter_create(const Family *family, size_t draws, Error *error);

// Aims at new parameters, without allocating. Invalid ones make every result NaN.
void inverter_prepare(Inverter *inverter, const double *parameters);

// Each result depends only on the family, `draws`, the parameters and its own uniform, which may
// be 0 or 1. Threads may share a prepared inverter, and `out` may be `uniforms`. Built for calls
// of 80 values or so.
void inverter_apply(const Inverter *inverter, const double *uniforms, double *out, size_t count);

void inverter_free(Inverter *inverter);
