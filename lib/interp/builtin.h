// Functions written in C. Each is one row in a table: binding of arguments, `help`, completion and
// the reference page all follow from it.
#pragma once

#include "interp/interp.h"

typedef struct Invocation {
  Interp *interp;
  Heap *heap;
  Error *error;
  const Function *function;
  const Argument *arguments; // one per parameter, in order, with defaults filled in
  size_t count;
} Invocation;

struct Builtin {
  // As in the language: "f(x, scale = 1, tol = none)". "f(...)" takes any number by position.
  const char *signature;
  Value (*run)(const Invocation *call);
  const char *help; // prose, then a line "Example: CODE"
  int variant;      // lets rows share a function
};

// Each table ends with a row of zeros. library.c lists them, with their topics.
extern const Builtin BUILTINS_CORE[], BUILTINS_TEXT[], BUILTINS_VECTORS[], BUILTINS_MATRICES[],
    BUILTINS_CALCULUS[], BUILTINS_MODELS[], BUILTINS_INFERENCE[], BUILTINS_GRIDS[];
extern const Builtin BUILTINS_FILES[], BUILTINS_JSON[], BUILTINS_PLOT[], BUILTINS_HELP[],
    BUILTINS_STUDY[];

// The built-ins that follow from a row of another table: an operation's, or a family's.
typedef LIST(Builtin) Builtins;
bool builtins_from_operations(Builtins *builtins, Arena *arena, Error *error);
bool builtins_for_draws(Builtins *builtins, Arena *arena, Error *error);
bool builtins_for_distributions(Builtins *builtins, Arena *arena, Error *error);

static inline Value argument(const Invocation *call, size_t i) { return call->arguments[i].value; }
static inline bool argument_given(const Invocation *call, size_t i) {
  return argument(call, i).kind != VALUE_NONE;
}
static inline const char *builtin_name(const Invocation *call) {
  return call->function->syntax->name->name;
}

// Fails at argument i with "`NAME` of `FUNCTION` must be WANTED, but it is ...".
bool argument_reject(const Invocation *call, size_t i, const char *wanted);

// Each checks argument i, and rejects it if it is anything else.
bool argument_kind(const Invocation *call, size_t i, ValueKind kind, const char *wanted);
bool argument_numeric(const Invocation *call, size_t i);           // plain or symbolic
bool argument_number(const Invocation *call, size_t i, double *x); // plain, and not NaN
bool argument_flag(const Invocation *call, size_t i, bool *flag);  // true or false
bool argument_string(const Invocation *call, size_t i, const char **text);
// A whole number from `least` up to the limit on a vector's length.
bool argument_count(const Invocation *call, size_t i, size_t least, size_t *count);
// A string or a list of them, as a list.
bool argument_strings(const Invocation *call, size_t i, Value *strings);

// The values of the first `count` arguments, in scratch memory, once each is found numeric.
Value *arguments_numeric(const Invocation *call, size_t count);

// Gives an error that has no place the place of argument i. Returns false.
bool argument_blame(const Invocation *call, size_t i);

// Fails if a model is being traced: for built-ins that act on the world.
bool builtin_outside_models(const Invocation *call);
