// Finding and binding names: the running function's, those it kept, the user's, and the library's.
#include "interp/eval.h"
#include "interp/model.h"
#include "interp/session.h"
#include "interp/trace.h"
#include "syntax/spelling.h"

static bool will_do(Value value, bool callable) {
  return callable ? value.kind == VALUE_FUNCTION : !failed(value);
}

Value scope_find_local(Interp *interp, const Symbol *name, bool callable) {
  if (scope_is_top(interp)) return FAILED;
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
  value = scope_get(scope_top(interp), name);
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
  const Function *function = scope_is_top(interp) ? NULL : interp->frame.function.function;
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

Binding *scope_add(Interp *interp, const Symbol *name) {
  if (!scope_is_top(interp)) {
    Scope *locals = &interp->locals;
    return LIST_PUSH(locals, (Binding){0}, &interp->error) ? &locals->items[locals->count - 1]
                                                           : NULL;
  }
  Scope *scope = scope_top(interp);
  while (scope->count <= name->id)
    if (!LIST_PUSH(scope, (Binding){0}, &interp->error)) return NULL;
  return &scope->items[name->id];
}

Value session_lookup(const Session *session, const char *name) {
  const Symbol *symbol = symbols_find(&session->symbols, name);
  Value value = scope_get(&session->globals, symbol);
  return failed(value) ? scope_get(&session->library, symbol) : value;
}
