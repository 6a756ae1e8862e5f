// One evaluator runs scripts and traces models alike.
#include "interp/eval.h"

#include "interp/model.h"
#include "interp/print.h"
#include "interp/record.h"
#include "interp/session.h"
#include "interp/trace.h"

void eval_stand_at(Interp *interp, Span span) {
  if (interp->trace) interp->trace->graph->span = eval_place(interp, span);
}

static Value eval_record(Interp *interp, const Items *items) {
  Field *fields = heap_scratch(&interp->heap, items->count, sizeof *fields);
  if (!fields) return FAILED;
  for (size_t i = 0; i < items->count; i++) {
    fields[i] = (Field){items->items[i].name->name, eval(interp, items->items[i].value)};
    if (failed(fields[i].value)) return FAILED;
  }
  return record_new(&interp->heap, fields, items->count);
}

static Value eval_field(Interp *interp, const Syntax *syntax) {
  Value holder = eval(interp, syntax->field.subject);
  if (failed(holder)) return FAILED;
  Value value = record_get(holder, syntax->field.name->name, &interp->error);
  if (failed(value)) error_locate(&interp->error, eval_place(interp, syntax->field.name_span));
  return heap_hold(&interp->heap, value);
}

static Value eval_definition(Interp *interp, const FunctionSyntax *syntax) {
  Value function = eval_function(interp, syntax);
  if (!syntax->name) return function;
  return scope_bind(interp, syntax->name, function) ? NONE : FAILED;
}

static Value dispatch(Interp *interp, const Syntax *syntax) {
  switch (syntax->kind) {
  case SYNTAX_NUMBER: return value_number(syntax->number);
  case SYNTAX_LOGICAL: return value_logical(syntax->number != 0);
  case SYNTAX_STRING: return value_string(&interp->heap, syntax->string);
  case SYNTAX_NAME: return scope_read(interp, syntax->name, false);
  case SYNTAX_VECTOR: return eval_vector(interp, syntax);
  case SYNTAX_RECORD: return eval_record(interp, &syntax->list);
  case SYNTAX_BLOCK: return eval_block(interp, syntax);
  case SYNTAX_UNARY:
  case SYNTAX_BINARY: return eval_operation(interp, syntax);
  case SYNTAX_CALL: return eval_call(interp, syntax);
  case SYNTAX_INDEX: return eval_index(interp, syntax);
  case SYNTAX_FIELD: return eval_field(interp, syntax);
  case SYNTAX_IF: return eval_if(interp, syntax);
  case SYNTAX_FOR: return eval_for(interp, syntax);
  case SYNTAX_WHILE: return eval_while(interp, syntax);
  case SYNTAX_FUNCTION: return eval_definition(interp, syntax->function);
  case SYNTAX_ASSIGN: return eval_assign(interp, syntax);
  case SYNTAX_RELEASE: return model_declare_release(interp, syntax);
  case SYNTAX_PARAM: return model_declare_parameter(interp, syntax);
  case SYNTAX_IMPORT: return eval_import(interp, syntax);
  }
  return NONE;
}

Value eval_in_full(Interp *interp, const Syntax *syntax) {
  size_t mark = heap_mark(&interp->heap);
  Value value = dispatch(interp, syntax);
  if (failed(value)) error_locate(&interp->error, eval_place(interp, syntax->span));
  return heap_unwind(&interp->heap, mark, value);
}

static bool show(Interp *interp, Value value) {
  Text text = {0};
  print_value(value, &text);
  text_append(&text, "\n");
  return interp_write(interp, &text);
}

static bool run_statement(Interp *interp, const Syntax *statement, bool echo) {
  Session *session = interp->session;
  size_t mark = heap_mark(&interp->heap);
  Value value =
      control_continue(&interp->control, &interp->error) ? eval(interp, statement) : FAILED;
  bool ok = !failed(value) && (!echo || value.kind == VALUE_NONE || show(interp, value));
  if (ok) {
    heap_retain(&interp->heap, value);
    heap_release(&interp->heap, session->last);
    session->last = value;
  }
  heap_unwind(&interp->heap, mark, NONE);
  return ok || error_locate(&interp->error, statement->span);
}

bool eval_unit(Interp *interp, Unit *unit, bool echo) {
  Frame outer = interp->frame;
  interp->frame = (Frame){.function = NONE, .unit = unit, .first_local = interp->locals.count};
  const Items *statements = &unit->syntax->list;
  bool ok = true;
  for (size_t i = 0; ok && i < statements->count; i++)
    ok = run_statement(interp, statements->items[i].value, echo);
  interp->frame = outer;
  return ok;
}
