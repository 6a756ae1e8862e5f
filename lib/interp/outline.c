#include "interp/outline.h"

#include "study/digest.h"

// Follows each child, so that trees with the same nodes in other shapes get other digests.
enum { END_OF_NODE = 1000 };

typedef struct Walk {
  Outline *outline;
  // The names that are certainly local here. A global of the same name cannot matter, and must not
  // count: it may well be the time of day, or the result of this very experiment.
  LIST(const Symbol *) bound;
  Error *error;
} Walk;

static bool visit(const Syntax *syntax, void *context);

static void note_word(Walk *walk, uint64_t word) {
  walk->outline->digest = digest_word(walk->outline->digest, word);
}

static void note_name(Walk *walk, const Symbol *name) {
  walk->outline->digest = digest_string(walk->outline->digest, name ? name->name : "");
}

static void note_items(Walk *walk, Items list) {
  for (size_t i = 0; i < list.count; i++) {
    note_name(walk, list.items[i].name);
    note_word(walk, list.items[i].value != NULL);
  }
}

// What the node holds besides its children.
static void note_node(Walk *walk, const Syntax *syntax) {
  uint64_t *digest = &walk->outline->digest;
  note_word(walk, syntax->kind);
  switch (syntax->kind) {
  case SYNTAX_NUMBER:
  case SYNTAX_LOGICAL: *digest = digest_bytes(*digest, &syntax->number, sizeof(double)); break;
  case SYNTAX_STRING:
  case SYNTAX_IMPORT: *digest = digest_string(*digest, syntax->string); break;
  case SYNTAX_NAME: note_name(walk, syntax->name); break;
  case SYNTAX_RECORD: note_items(walk, syntax->list); break;
  case SYNTAX_UNARY:
  case SYNTAX_BINARY: note_word(walk, syntax->operation.kind); break;
  case SYNTAX_CALL:
  case SYNTAX_INDEX: note_items(walk, syntax->apply.arguments); break;
  case SYNTAX_FIELD: note_name(walk, syntax->field.name); break;
  case SYNTAX_FOR: note_name(walk, syntax->loop.variable); break;
  case SYNTAX_FUNCTION: note_name(walk, syntax->function->name); break;
  case SYNTAX_PARAM:
    note_name(walk, syntax->param.name);
    note_word(walk, syntax->param.integer);
    break;
  default: break;
  }
}

static bool is_bound(const Walk *walk, const Symbol *name, size_t from, size_t to) {
  for (size_t i = from; i < to; i++)
    if (walk->bound.items[i] == name) return true;
  return false;
}

static bool bind_name(Walk *walk, const Symbol *name) {
  return !name || is_bound(walk, name, 0, walk->bound.count) ||
         LIST_PUSH(&walk->bound, name, walk->error);
}

// A local that is called may be a number, which the call would pass over.
static bool mention(Walk *walk, const Symbol *name, bool called) {
  if (!called && is_bound(walk, name, 0, walk->bound.count)) return true;
  for (size_t i = 0; i < walk->outline->outside.count; i++) {
    Mention known = walk->outline->outside.items[i];
    if (known.name == name && known.called == called) return true;
  }
  return LIST_PUSH(&walk->outline->outside, ((Mention){name, called}), walk->error);
}

static bool visit_items(Walk *walk, Items list) {
  for (size_t i = 0; i < list.count; i++)
    if (list.items[i].value && !visit(list.items[i].value, walk)) return false;
  return true;
}

static bool visit_call(Walk *walk, const Syntax *call) {
  const Syntax *subject = call->apply.subject;
  if (subject->kind != SYNTAX_NAME) return syntax_each_child(call, visit, walk);
  note_name(walk, subject->name);
  return mention(walk, subject->name, true) && visit_items(walk, call->apply.arguments);
}

static bool visit_assignment(Walk *walk, const Syntax *assignment) {
  const Syntax *target = assignment->assign.target;
  if (target->kind != SYNTAX_NAME) return syntax_each_child(assignment, visit, walk);
  note_name(walk, target->name);
  return visit(assignment->assign.value, walk) && bind_name(walk, target->name);
}

// Afterwards, only what both arms bind is certain.
static bool visit_branch(Walk *walk, const Syntax *branch) {
  if (!visit(branch->branch.condition, walk)) return false;
  size_t before = walk->bound.count;
  if (!visit(branch->branch.then, walk)) return false;
  Walk other = {walk->outline, .error = walk->error};
  bool ok = true;
  for (size_t i = 0; ok && i < before; i++)
    ok = LIST_PUSH(&other.bound, walk->bound.items[i], walk->error);
  ok = ok && (!branch->branch.otherwise || visit(branch->branch.otherwise, &other));
  size_t kept = before;
  for (size_t i = before; i < walk->bound.count; i++)
    if (is_bound(&other, walk->bound.items[i], before, other.bound.count))
      walk->bound.items[kept++] = walk->bound.items[i];
  walk->bound.count = kept;
  free(other.bound.items);
  return ok;
}

// A loop's body may never run.
static bool visit_loop(Walk *walk, const Syntax *loop) {
  if (!visit(loop->loop.subject, walk)) return false;
  size_t before = walk->bound.count;
  bool ok = bind_name(walk, loop->loop.variable) && visit(loop->loop.body, walk);
  walk->bound.count = before;
  return ok;
}

static bool visit_function(Walk *walk, const FunctionSyntax *function) {
  note_word(walk, function->is_model);
  note_items(walk, function->parameters);
  size_t before = walk->bound.count;
  bool ok = true;
  for (size_t i = 0; ok && i < function->parameters.count; i++) {
    Item parameter = function->parameters.items[i];
    ok = (!parameter.value || visit(parameter.value, walk)) && bind_name(walk, parameter.name);
  }
  ok = ok && (!function->body || visit(function->body, walk));
  walk->bound.count = before;
  return ok;
}

static bool visit_contents(Walk *walk, const Syntax *syntax) {
  switch (syntax->kind) {
  case SYNTAX_STRING: return LIST_PUSH(&walk->outline->strings, syntax->string, walk->error);
  case SYNTAX_NAME: return mention(walk, syntax->name, false);
  case SYNTAX_CALL: return visit_call(walk, syntax);
  case SYNTAX_ASSIGN:
  case SYNTAX_RELEASE: return visit_assignment(walk, syntax);
  case SYNTAX_IF: return visit_branch(walk, syntax);
  case SYNTAX_FOR:
  case SYNTAX_WHILE: return visit_loop(walk, syntax);
  case SYNTAX_FUNCTION:
    return visit_function(walk, syntax->function) && bind_name(walk, syntax->function->name);
  case SYNTAX_PARAM:
    return syntax_each_child(syntax, visit, walk) && bind_name(walk, syntax->param.name);
  default: return syntax_each_child(syntax, visit, walk);
  }
}

static bool visit(const Syntax *syntax, void *context) {
  Walk *walk = context;
  note_node(walk, syntax);
  bool ok = visit_contents(walk, syntax);
  note_word(walk, END_OF_NODE);
  return ok;
}

bool outline_function(const FunctionSyntax *function, Outline *outline, Error *error) {
  *outline = (Outline){0};
  Walk walk = {outline, .error = error};
  bool ok = visit_function(&walk, function);
  free(walk.bound.items);
  return ok;
}

void outline_free(Outline *outline) {
  free(outline->outside.items);
  free(outline->strings.items);
}
