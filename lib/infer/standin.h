// A stand-in for the margin near a site, which costs no run of the model. Each contender's lead
// over the observed release is linear in the move, less the site's metric, and the margin is the
// lead of the one at the needed rank.
#pragma once

#include "infer/stencil.h"

// Finds a move with a high margin in the stand-in of the latest stencil, and returns that margin.
double standin_best_move(Search *search, Moves *moves, double damping, double *move);
