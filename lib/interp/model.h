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

// Whether it depends on parameters alone, so that a question can be about it.
static inline bool member_is_quantity(const Member *member) {
  return member->node->depends == ON_INPUTS;
}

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
  Members variables;                // the other numeric names that its body bound
  LIST(Parameter) theta;            // one per number
  LIST(const char *) release_names; // likewise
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

// The node of the next `count` seed columns.
const Node *model_claim(Interp *interp, SeedLaw law, const char *family, size_t count);

const Member *members_find(const Members *members, const char *name);

// The record of the members' numbers, which are `values[offset * stride]` and so on.
Value members_to_record(Heap *heap, const Members *members, const double *values, size_t stride);

// Appends "mu = 1, sigma2 = 2", with enough digits to find the point again.
void model_write_theta(const Model *model, const double *theta, Text *out);
