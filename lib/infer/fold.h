// Finds models whose mean release comes back near itself as a parameter moves on, as a periodic
// model's does. Only the directions that an aim would leave out tell such places apart.
#pragma once

#include "infer/pilot.h"

// Follows parameter j across its bounds on the pilot's seeds.
bool fold_find(Pilot *pilot, size_t j, Arena *arena, bool *folds, Error *error);
