// A generating function written in C, as the simulator that inference asks for.
#pragma once

#include "infer/problem.h"
#include "random/stream.h"
#include "repro.h"

// Copies `seeds`, or if that is NULL draws the rows from `key`. The model must outlive the result.
bool generator_create(const repro_model *model, size_t rows, const double *seeds, StreamKey key,
                      const Control *control, Simulator *simulator, Error *error);
void generator_destroy(Simulator *simulator);
