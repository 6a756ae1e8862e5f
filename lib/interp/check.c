#include "interp/check.h"

#include <string.h>

#include "interp/eval.h"

// What is known of one name.
typedef struct Name {
  size_t bindings;                // at the top level of any file
  const FunctionSyntax *function; // what the last of them binds, if it is plainly a function
  bool reached;                   // whether one of them comes before the current statement
  size_t local_bindings;          // in the enclosing functions, so far
} Name;

typedef struct Import {
  char *real_path;
  const Unit *unit;
  bool started, finished; // in the second pass
} Import;

typedef struct Checker {
  Session *session;
  Error *error;
  const Unit *unit;
  LIST(Name) names; // by symbol
  LIST(const Symbol *) locals;
  LIST(Import) imports;
  const FunctionSyntax *function; // the innermost, or NULL at the top level
} Checker;

// ---- Names and files ---------------------------------------------------------------------------

// Gives every symbol an entry. Only parsing makes new ones.
static bool cover_symbols(Checker *checker) {
  while (checker->names.count < checker->session->symbols.count)
    if (!LIST_PUSH(&checker->names, (Name){0}, checker->error)) return false;
  return true;
}

static Name *name_of(Checker *checker, const Symbol *symbol) {
  return &checker->names.items[symbol->id];
}

// The name that a statement binds, or NULL.
static const Symbol *bound_by(const Syntax *syntax) {
  switch (syntax->kind) {
  case SYNTAX_ASSIGN:
  case SYNTAX_RELEASE: return syntax_target_root(syntax->assign.target)->name;
  case SYNTAX_FUNCTION: return syntax->function->name;
  case SYNTAX_FOR: return syntax->loop.variable;
  case SYNTAX_PARAM: return syntax->param.name;
  default: return NULL;
  }
}

static bool visit_unit(Checker *checker, const Unit *unit, bool (*visit)(const Syntax *, void *)) {
  const Unit *importer = checker->unit;
  checker->unit = unit;
  bool ok = cover_symbols(checker) && visit(unit->syntax, checker);
  checker->unit = importer;
  return ok;
}

// Parses the file unless it is known, in which case `*is_new` is false.
static Import *find_import(Checker *checker, const char *path, bool *is_new) {
  Import import = {.real_path = realpath(path, NULL)};
  *is_new = false;
  for (size_t i = 0; import.real_path && i < checker->imports.count; i++) {
    Import *known = &checker->imports.items[i];
    if (!known->real_path || strcmp(known->real_path, import.real_path) != 0) continue;
    free(import.real_path);
    return known;
  }
  import.unit = session_parse_file(checker->session, path);
  *is_new = import.unit && LIST_PUSH(&checker->imports, import, checker->error);
  if (!*is_new) free(import.real_path);
  return *is_new ? &checker->imports.items[checker->imports.count - 1] : NULL;
}

static Import *follow_import(Checker *checker, const Syntax *statement, bool *is_new) {
  Text path = {0};
  session_import_path(checker->unit, statement->string, &path);
  Import *import =
      text_finish(&path, checker->error) ? find_import(checker, text_string(&path), is_new) : NULL;
  text_free(&path);
  if (!import) error_locate(checker->error, statement->span);
  return import;
}

// The first pass. A function's body may use a name that the top level binds only later.
static bool collect_globals(const Syntax *syntax, void *context) {
  Checker *checker = context;
  if (syntax->kind == SYNTAX_IMPORT) {
    bool is_new = false;
    const Import *import = follow_import(checker, syntax, &is_new);
    return import && (!is_new || visit_unit(checker, import->unit, collect_globals));
  }
  const Symbol *symbol = bound_by(syntax);
  if (symbol) {
    const Syntax *value = syntax;
    if (syntax->kind == SYNTAX_ASSIGN && syntax->assign.target->kind == SYNTAX_NAME)
      value = syntax->assign.value;
    name_of(checker, symbol)->bindings++;
    name_of(checker, symbol)->function = value->kind == SYNTAX_FUNCTION ? value->function : NULL;
  }
  return syntax->kind == SYNTAX_FUNCTION || syntax_each_child(syntax, collect_globals, checker);
}

static bool bind(Checker *checker, const Symbol *symbol) {
  if (!symbol) return true;
  if (!checker->function) return name_of(checker, symbol)->reached = true;
  name_of(checker, symbol)->local_bindings++;
  return LIST_PUSH(&checker->locals, symbol, checker->error);
}

// A loop's later rounds see all that its body binds.
static bool bind_all(const Syntax *syntax, void *checker) {
  return bind(checker, bound_by(syntax)) &&
         (syntax->kind == SYNTAX_FUNCTION || syntax_each_child(syntax, bind_all, checker));
}

static bool is_users(Checker *checker, const Symbol *symbol) {
  const Name *name = name_of(checker, symbol);
  return name->local_bindings > 0 || (checker->function ? name->bindings > 0 : name->reached);
}

static bool report_undefined(Checker *checker, const Syntax *use) {
  const Symbols *symbols = &checker->session->symbols;
  if (name_of(checker, use->name)->bindings > 0)
    return error_at(checker->error, use->span, "`%s` is used before it is defined",
                    use->name->name);
  // Nothing has run, so the session has yet to hear of the script's top-level names.
  for (size_t i = 0; i < symbols->capacity; i++) {
    const Symbol *symbol = symbols->slots[i];
    if (symbol && name_of(checker, symbol)->bindings > 0 &&
        !LIST_PUSH(&checker->locals, symbol, checker->error))
      return false;
  }
  session_undefined(checker->session, use->name->name, checker->locals.items, checker->locals.count,
                    checker->error);
  return error_locate(checker->error, use->span);
}

// ---- The second pass ---------------------------------------------------------------------------

static bool check(const Syntax *syntax, void *context);

static bool check_function(Checker *checker, const FunctionSyntax *function) {
  const FunctionSyntax *outer = checker->function;
  size_t first_local = checker->locals.count;
  checker->function = function;
  bool ok = true;
  for (size_t i = 0; ok && i < function->parameters.count; i++)
    ok = bind(checker, function->parameters.items[i].name);
  Syntax whole = {.kind = SYNTAX_FUNCTION, .function = function};
  if (!ok || !syntax_each_child(&whole, check, checker)) return false;
  while (checker->locals.count > first_local)
    name_of(checker, checker->locals.items[--checker->locals.count])->local_bindings--;
  checker->function = outer;
  return true;
}

static bool check_import(Checker *checker, const Syntax *statement) {
  if (checker->function)
    return error_at(checker->error, statement->span, "`import` belongs at the top level");
  bool is_new = false;
  const Import *import = follow_import(checker, statement, &is_new);
  if (!import || import->finished) return import;
  if (import->started)
    return error_at(checker->error, statement->span, "this import leads back to its own file");
  size_t index = import - checker->imports.items;
  checker->imports.items[index].started = true;
  bool ok = visit_unit(checker, import->unit, check);
  checker->imports.items[index].finished = true;
  return ok;
}

// The one function that a call of this name can mean; its syntax is NULL if there is no such one.
static Function sure_callee(Checker *checker, const Symbol *symbol) {
  const Name *name = name_of(checker, symbol);
  Value library = scope_get(&checker->session->library, symbol);
  if (!is_users(checker, symbol))
    return library.kind == VALUE_FUNCTION ? *library.function : (Function){0};
  // A body may run before or after the top level hides a function of the library.
  bool is_sure = name->local_bindings == 0 && name->bindings == 1 && failed(library);
  return (Function){.syntax = is_sure ? name->function : NULL};
}

static bool check_call(Checker *checker, const Syntax *call) {
  if (call->apply.subject->kind != SYNTAX_NAME) return true;
  Function callee = sure_callee(checker, call->apply.subject->name);
  if (!callee.syntax) return true;
  Interp *interp = &checker->session->main;
  const Items *items = &call->apply.arguments;
  size_t mark = heap_mark(&interp->heap);
  Argument *given = heap_scratch(&interp->heap, items->count, sizeof *given);
  for (size_t i = 0; given && i < items->count; i++) {
    const Item *item = &items->items[i];
    given[i] = (Argument){item->name ? item->name->name : NULL, NONE,
                          span_join(item->span, item->value->span)};
  }
  bool fits = given && call_fits(interp, &callee, given, items->count);
  heap_unwind(&interp->heap, mark, NONE);
  return fits || error_locate(checker->error, call->span);
}

static bool check_declaration(Checker *checker, const Syntax *syntax) {
  return (checker->function && checker->function->is_model) ||
         error_at(checker->error, syntax->span, "`%s` belongs in the body of a model",
                  syntax->kind == SYNTAX_PARAM ? "param" : "release");
}

static bool check(const Syntax *syntax, void *context) {
  Checker *checker = context;
  switch (syntax->kind) {
  case SYNTAX_NAME:
    return is_users(checker, syntax->name) ||
           !failed(session_lookup(checker->session, syntax->name->name)) ||
           report_undefined(checker, syntax);
  case SYNTAX_FUNCTION:
    return bind(checker, bound_by(syntax)) && check_function(checker, syntax->function);
  case SYNTAX_FOR:
  case SYNTAX_WHILE:
    return check(syntax->loop.subject, checker) && bind_all(syntax, checker) &&
           check(syntax->loop.body, checker);
  case SYNTAX_PARAM:
    return check_declaration(checker, syntax) && syntax_each_child(syntax, check, checker) &&
           bind(checker, bound_by(syntax));
  case SYNTAX_RELEASE:
  case SYNTAX_ASSIGN:
    return (syntax->kind == SYNTAX_ASSIGN || check_declaration(checker, syntax)) &&
           (syntax->assign.target->kind == SYNTAX_NAME || check(syntax->assign.target, checker)) &&
           check(syntax->assign.value, checker) && bind(checker, bound_by(syntax));
  case SYNTAX_CALL: return syntax_each_child(syntax, check, checker) && check_call(checker, syntax);
  case SYNTAX_IMPORT: return check_import(checker, syntax);
  default: return syntax_each_child(syntax, check, checker);
  }
}

bool check_unit(Session *session, const Unit *unit) {
  Checker checker = {.session = session, .error = &session->main.error};
  bool ok = visit_unit(&checker, unit, collect_globals) && visit_unit(&checker, unit, check);
  for (size_t i = 0; i < checker.imports.count; i++) free(checker.imports.items[i].real_path);
  free(checker.imports.items);
  free(checker.names.items);
  free((void *)checker.locals.items);
  return ok;
}
