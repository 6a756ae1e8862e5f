// Finding and binding names: the running function's, those it kept, the user's, and the library's.
#include "interp/eval.h"
#include "interp/model.h"
#include "interp/session.h"
#include "interp/trace.h"
#include "syntax/spelling.h"

static bool at_top_level(const Interp *interp) { return interp->frame.function.kind == VALUE_NONE; }

static Scope *top_scope(Interp *interp) {
  const Unit *unit = interp->frame.unit; // NULL between runs
  return unit && unit->library ? &interp->session->library : &interp->session->globals;
}

Binding *scope_own(Interp *interp, const Symbol *name) {
  if (at_top_level(interp)) {
    Scope *scope = top_scope(interp);
    return name->id < scope->count ? &scope->items[name->id] : NULL;
  }
  for (size_t i = interp->frame.first_local; i < interp->locals.count; i++)
    if (interp->locals.items[i].name == name) return &interp->locals.items[i];
  return NULL;
}

static bool will_do(Value value, bool callable) {
  return callable ? value.kind == VALUE_FUNCTION : !failed(value);
}

Value scope_find_local(Interp *interp, const Symbol *name, bool callable) {
  if (at_top_level(interp)) return FAILED;
  const Binding *own = scope_own(interp, name);
  if (own && will_do(own->value, callable)) return own->value;
  const Function *function = interp->frame.function.function;
  size_t kept = function->object.child_count - 1;
  // A local function cannot keep itself, since it did not exist when it was made.
  if (kept > 0 && function->syntax->name == name) return interp->frame.function;
  for (size_t i = 0; i < kept; i++)
    if (function->syntax->mentions[i] == name &&
        will_do(function->object.children[1 + i], callable))
      return function->object.children[1 + i];
  return FAILED;
}

Value scope_find(Interp *interp, const Symbol *name, bool callable) {
  Value value = scope_find_local(interp, name, callable);
  if (!failed(value)) return value;
  value = scope_get(top_scope(interp), name);
  if (!will_do(value, callable)) value = scope_get(&interp->session->library, name);
  return will_do(value, callable) ? value : FAILED;
}

static void offer_scope(NearMiss *miss, const Scope *scope) {
  for (size_t i = 0; i < scope->count; i++)
    if (!failed(scope->items[i].value) && scope->items[i].name->name[0] != '_')
      near_miss_offer(miss, scope->items[i].name->name);
}

bool session_undefined(const Session *session, const char *name, const Symbol *const *locals,
                       size_t local_count, Error *error) {
  error_set(error, "`%s` is not defined", name);
  const char *spelling = spelling_of_r_name(name);
  if (spelling) return error_help(error, "%s", spelling);
  NearMiss miss = {.wanted = name};
  for (size_t i = 0; i < local_count; i++) near_miss_offer(&miss, locals[i]->name);
  offer_scope(&miss, &session->globals);
  offer_scope(&miss, &session->library);
  return miss.best && error_help(error, "did you mean `%s`?", miss.best);
}

static void suggest_parameter(Interp *interp, const char *name) {
  const Model *model = interp->trace ? interp->trace->model : NULL;
  if (!model || interp->trace->model_depth != interp->frame.depth || spelling_of_r_name(name))
    return;
  NearMiss miss = {.wanted = name};
  for (size_t i = 0; i < model->parameters.count; i++)
    near_miss_offer(&miss, model->parameters.items[i].name);
  if (miss.best) error_help(&interp->error, "this model has a parameter named `%s`", miss.best);
}

static Value reject_undefined(Interp *interp, const Symbol *name) {
  const Function *function = at_top_level(interp) ? NULL : interp->frame.function.function;
  size_t own = interp->locals.count - interp->frame.first_local;
  size_t kept = function ? function->object.child_count - 1 : 0;
  const Symbol **names = heap_scratch(&interp->heap, own + kept, sizeof *names);
  if (!names) return FAILED;
  size_t count = 0;
  for (size_t i = 0; i < own + kept; i++) {
    const Symbol *local = i < own ? interp->locals.items[interp->frame.first_local + i].name
                                  : function->syntax->mentions[i - own];
    if (!failed(scope_find_local(interp, local, false))) names[count++] = local;
  }
  session_undefined(interp->session, name->name, names, count, &interp->error);
  suggest_parameter(interp, name->name);
  return FAILED;
}

Value scope_read(Interp *interp, const Symbol *name, bool callable) {
  Value value = scope_find(interp, name, callable);
  if (!failed(value) && value.kind != VALUE_UNSETTLED) return heap_hold(&interp->heap, value);
  value = scope_find(interp, name, false);
  if (failed(value)) return reject_undefined(interp, name);
  if (value.kind != VALUE_UNSETTLED)
    return interp_fail(interp, "`%s` is %s, so it cannot be called", name->name,
                       value_describe(value).text);
  error_set(&interp->error,
            "`%s` has no one form here, because a branch or loop on parameters or draws sets it",
            name->name);
  return interp_help(interp, "give it a value first, and keep it numbers of one length; to vary a "
                             "length, mask with `(1:most) <= n`");
}

void scope_replace(Heap *heap, Binding *binding, Value value) {
  value.fresh = false;
  heap_retain(heap, value);
  heap_release(heap, binding->value);
  binding->value = value;
}

bool scope_bind(Interp *interp, const Symbol *name, Value value) {
  if (failed(value)) return false;
  Binding *binding = scope_own(interp, name);
  while (!binding) {
    bool added = at_top_level(interp)
                     ? LIST_PUSH(top_scope(interp), (Binding){0}, &interp->error)
                     : LIST_PUSH(&interp->locals, (Binding){.name = name}, &interp->error);
    if (!added) return false;
    binding = scope_own(interp, name);
  }
  binding->name = name;
  scope_replace(&interp->heap, binding, value);
  return true;
}

Value session_lookup(const Session *session, const char *name) {
  const Symbol *symbol = symbols_find(&session->symbols, name);
  Value value = scope_get(&session->globals, symbol);
  return failed(value) ? scope_get(&session->library, symbol) : value;
}
