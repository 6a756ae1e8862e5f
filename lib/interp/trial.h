// A function of the language as an experiment's trial.
#pragma once

#include "interp/interp.h"
#include "study/trial.h"

typedef struct ScriptTrial {
  Interp *parent;
  Value function;
  Table settings;
} ScriptTrial;

Trial trial_callbacks(ScriptTrial *trial);
