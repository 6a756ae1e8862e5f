// Models and fits. Child 0 of each is the record of the fields that a script can read:
//   model: name, arguments, parameters (a table of name, lower, upper, integer), releases (one name
//          per number), seed_columns
//   fit:   model, observed (a record), R
#pragma once

#include "infer/problem.h"
#include "interp/interp.h"
#include "tree/program.h"

// A named run of numbers: a parameter within theta, or a release within the statistic.
typedef struct Member {
  const char *name;
  Shape shape;
  size_t offset;
  const Node *node;
  Span span;
} Member;

typedef LIST(Member) Members;

// Neighbouring seed columns that one draw claimed.
typedef struct Claim {
  SeedLaw law;
  const char *family;
  size_t first_column, count;
} Claim;

// Frozen once traced: the graph says all that the model does, whatever it read to get there.
typedef struct Model {
  Object object;
  Graph graph;
  Members parameters, releases;
  Members derived;       // variables that depend on parameters alone
  LIST(Parameter) theta; // one per number
  size_t release_count;  // in numbers
  LIST(Claim) claims;
  size_t seed_columns;
  Outputs outputs;
  Outputs summarised; // equal in law, with huge draws kept as sorted sums
} Model;

typedef struct Fit {
  Object object;
  const Model *model;
  const double *observed;
  SeedRows rows;
  Program *program;
} Fit;

// Runs a model family's body, whose arguments are bound in the current frame, on symbolic values.
Value model_trace(Interp *interp, Value family);
Value model_declare_parameter(Interp *interp, const Syntax *declaration);
Value model_declare_release(Interp *interp, const Syntax *declaration);
