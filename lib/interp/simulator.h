// A model as inference sees it, and the callbacks through which a search reaches the language.
#pragma once

#include "interp/model.h"

// Plans a model for some seed rows.
Program *simulator_plan(const Model *model, SeedRows rows, size_t memory, const Control *control,
                        Error *error);

// The repro samples at one theta, by release, in scratch memory.
const double *simulator_run_once(Interp *interp, const Model *model, const Program *program,
                                 size_t rows, const double *theta, size_t *stride);

// The problem points into the fit, and lasts as long as the current temporaries.
bool simulator_problem(Interp *interp, const Fit *fit, Problem *problem);

// One element of a node that depends on parameters alone. It lasts as above.
bool simulator_quantity(Interp *interp, const Model *model, const Node *node, size_t element,
                        Quantity *quantity);

// Traces a function of (s, cloud, theta) into a depth. It lasts as above. (custom_depth.c)
bool simulator_depth(Interp *interp, const Fit *fit, Value function, Depth *depth);

// Rewrites the error as "SUBJECT at mu = 1: CAUSE".
bool simulator_blame(const Model *model, const double *theta, const char *subject, Error *error);

// For the examples in help texts.
#define EXAMPLE_MODEL "model m() { param p in [0, 1]; release yes = binomial(30, p) }; "
