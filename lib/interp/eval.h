// The evaluator's parts, for each other.
#pragma once

#include "interp/session.h"

// The result is a temporary. A failure is given this place, unless it has one.
static inline Value eval(Interp *interp, const Syntax *syntax);
Value eval_in_full(Interp *interp, const Syntax *syntax);

// Runs a unit's statements at the top level. With `echo`, prints their values.
bool eval_unit(Interp *interp, Unit *unit, bool echo);

// Evaluates the condition of a branch or loop to one number, which if plain is not NaN.
Value eval_condition(Interp *interp, const Syntax *condition);

// flow.c
Value eval_block(Interp *interp, const Syntax *block);
Value eval_if(Interp *interp, const Syntax *branch);
Value eval_for(Interp *interp, const Syntax *loop);
Value eval_while(Interp *interp, const Syntax *loop);

// call.c
Value eval_call(Interp *interp, const Syntax *call);
Value eval_function(Interp *interp, const FunctionSyntax *syntax);

// Fails as a call would if the arguments did not fit. Of their values, it asks only that none
// failed.
bool call_fits(Interp *interp, const Function *function, const Argument *given, size_t count);

// operator.c
Value eval_operation(Interp *interp, const Syntax *operation);
Value eval_vector(Interp *interp, const Syntax *vector);

// The ends of `first:last`, each one number.
bool eval_range_ends(Interp *interp, const Syntax *range, Value ends[2]);

// The number of elements from `first` to `last` in steps of 1.
bool range_count(double first, double last, double *count, Error *error);

// index.c and update.c
Value eval_index(Interp *interp, const Syntax *index);
Value eval_assign(Interp *interp, const Syntax *assignment);

// session.c
Value eval_import(Interp *interp, const Syntax *import);

// Where to report something at this span: within the library, that is the user's call.
static inline Span eval_place(const Interp *interp, Span span) {
  return interp->frame.unit->library && interp->frame.site.source ? interp->frame.site : span;
}

// Makes this span the place of the nodes that are traced next.
void eval_stand_at(Interp *interp, Span span);

// ---- Names (scope.c) ---------------------------------------------------------------------------

static inline bool scope_is_top(const Interp *interp) {
  return interp->frame.function.kind == VALUE_NONE;
}

static inline Scope *scope_top(Interp *interp) {
  const Unit *unit = interp->frame.unit; // NULL between runs
  return unit && unit->library ? &interp->session->library : &interp->session->globals;
}

// The variable of the running function or top level, or NULL. A binding may hold FAILED.
static inline Binding *scope_own(Interp *interp, const Symbol *name) {
  if (scope_is_top(interp)) {
    Scope *scope = scope_top(interp);
    return name->id < scope->count ? &scope->items[name->id] : NULL;
  }
  for (size_t i = interp->frame.first_local; i < interp->locals.count; i++)
    if (interp->locals.items[i].name == name) return &interp->locals.items[i];
  return NULL;
}

// What the name means here, or FAILED, without an error. The value is borrowed.
Value scope_find(Interp *interp, const Symbol *name, bool callable);

// As above, but only among the variables of running and enclosing functions.
Value scope_find_local(Interp *interp, const Symbol *name, bool callable);

// As `scope_find`, but with an error, and the value is a temporary.
Value scope_read(Interp *interp, const Symbol *name, bool callable);

// Makes room for a variable that `scope_own` does not find.
Binding *scope_add(Interp *interp, const Symbol *name);

static inline void scope_replace(Heap *heap, Binding *binding, Value value) {
  value.fresh = false;
  heap_retain(heap, value);
  heap_release(heap, binding->value);
  binding->value = value;
}

static inline bool scope_bind(Interp *interp, const Symbol *name, Value value) {
  if (failed(value)) return false;
  Binding *binding = scope_own(interp, name);
  if (!binding) binding = scope_add(interp, name);
  if (!binding) return false;
  binding->name = name;
  scope_replace(&interp->heap, binding, value);
  return true;
}

// Half of all that a loop evaluates is a literal number or a variable that holds one, and these
// can neither fail nor leave a temporary.
static inline Value eval(Interp *interp, const Syntax *syntax) {
  if (syntax->kind == SYNTAX_NUMBER) return value_number(syntax->number);
  const Binding *own = syntax->kind == SYNTAX_NAME ? scope_own(interp, syntax->name) : NULL;
  return own && own->value.kind == VALUE_NUMBER ? own->value : eval_in_full(interp, syntax);
}
