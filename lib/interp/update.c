// Assignment. `x[i] = value` rebinds x to an updated copy, but no copy is made when nothing else
// refers to x, or filling a vector in a loop would take quadratic time.
#include "interp/eval.h"
#include "interp/index.h"
#include "interp/numeric.h"
#include "interp/record.h"
#include "interp/trace.h"

// Beyond this many elements at once, one scatter is cheaper than a node for each.
enum { MOST_EDITS = 256 };

// One step of the way from a variable to the part that is assigned.
typedef struct Selector {
  const char *field; // NULL for a subscript
  Subscript subscript;
  const struct Selector *next;
} Selector;

static Value update_text(Interp *interp, Value list, bool sole, Value positions, Value value) {
  if (!sole || list.kind == VALUE_STRING)
    list = index_gather(interp, list, numeric_sequence(interp, 0, 1, value_length(list)));
  for (size_t i = 0; !failed(list) && i < value_length(positions); i++)
    heap_adopt(&interp->heap, list, (size_t)value_data(&positions)[i],
               value_text_at(value, value_length(value) == 1 ? 0 : i));
  return list;
}

static Value update_numbers(Interp *interp, Value x, bool sole, Value positions, Value value) {
  size_t count = value_length(positions);
  bool known = value_is_plain(x) && value_is_plain(value);
  if (count == 0) return x;
  if (value_is_plain(positions) && !known && count <= MOST_EDITS)
    return trace_edit(interp, x, sole, positions, value);
  if (!sole || !known || !value_is_plain(positions))
    return numeric_apply(interp, OP_SCATTER, (Value[]){x, positions, value}, 3, value_shape(x),
                         (Detail){0});
  Operand replacement = {value_data(&value), value_length(value)};
  const double *at = value_data(&positions);
  for (size_t i = 0; i < count; i++) x.array->data[(ptrdiff_t)at[i]] = operand_at(&replacement, i);
  return x;
}

static bool check_replacement(Interp *interp, Value x, Value positions, Value value) {
  if (value_is_text(x) ? !value_is_text(value) || !value_is_plain(positions)
                       : !value_is_numeric(value))
    return error_set(&interp->error, "cannot put %s into %s", value_describe(value).text,
                     value_describe(x).text);
  if (value_length(value) != 1 && value_length(value) != value_length(positions))
    return error_set(&interp->error, "cannot put %s in place of %zu element%s",
                     value_describe(value).text, value_length(positions),
                     text_plural(value_length(positions)));
  return true;
}

static Value update_elements(Interp *interp, Value x, bool sole, const Subscript *subscript,
                             Value value) {
  size_t position = 0;
  if (sole && value.kind == VALUE_NUMBER && subscript_is_simple(subscript, x, &position)) {
    x.array->data[position] = value.number;
    x.logical &= value.logical;
    return x;
  }
  Value mask = subscript->indices[0];
  // A symbolic mask picks an unknown number of elements, but one value for all of them is a select.
  if (subscript->count == 1 && mask.kind == VALUE_SYMBOLIC && mask.logical && value_is_numeric(x) &&
      value_is_numeric(value) && value_length(value) == 1 && value_length(mask) == value_length(x))
    return numeric_select(interp, mask, value, x);
  Value positions = subscript_positions(interp, subscript, x);
  if (failed(positions) || !check_replacement(interp, x, positions, value)) return FAILED;
  if (value.fresh && value_length(positions) > 1)
    return numeric_reject_shared_draw(interp, value_length(positions));
  if (value_is_text(x)) return update_text(interp, x, sole, positions, value);
  Value result = update_numbers(interp, x, sole, positions, value);
  result.logical = x.logical && value.logical;
  return result;
}

static Value update(Interp *interp, Value whole, bool sole, const Selector *path, Value value);

static Value update_field(Interp *interp, Value record, bool sole, const Selector *path,
                          Value value) {
  if (record.kind != VALUE_RECORD && record.kind != VALUE_TABLE)
    return interp_fail(interp, "cannot set the field `%s` of %s", path->field,
                       value_describe(record).text);
  if (!path->next) return record_with(&interp->heap, record, path->field, value);
  Value old = record_get(record, path->field, &interp->error);
  bool sole_field = sole && heap_is_sole(&interp->heap, old);
  Value part = failed(old) ? FAILED : update(interp, old, sole_field, path->next, value);
  if (sole_field && part.kind == old.kind && part.object == old.object &&
      part.logical == old.logical)
    return record;
  return record_with(&interp->heap, record, path->field, part);
}

static Value update(Interp *interp, Value whole, bool sole, const Selector *path, Value value) {
  if (path->field) return update_field(interp, whole, sole, path, value);
  if (path->next) {
    Value old = subscript_read(interp, &path->subscript, whole);
    value = failed(old) ? FAILED : update(interp, old, false, path->next, value);
  }
  return failed(value) ? FAILED : update_elements(interp, whole, sole, &path->subscript, value);
}

// Evaluates the target's selectors from the outermost in, linking each before the last.
static bool assign_to(Interp *interp, const Syntax *target, const Selector *path, Value value) {
  if (target->kind == SYNTAX_FIELD)
    return assign_to(interp, target->field.subject,
                     &(Selector){.field = target->field.name->name, .next = path}, value);
  if (target->kind == SYNTAX_INDEX) {
    Selector selector = {.next = path};
    if (!subscript_eval(interp, target, &selector.subscript)) return false;
    Value index = selector.subscript.indices[0];
    if (selector.subscript.count == 1 && index.kind == VALUE_STRING)
      selector.field = index.string->text;
    return assign_to(interp, target->apply.subject, &selector, value);
  }
  if (!path) return scope_bind(interp, target->name, value);
  const Binding *own = scope_own(interp, target->name);
  bool sole = own && heap_is_sole(&interp->heap, own->value);
  Value whole = sole ? own->value : eval(interp, target);
  if (failed(whole) && path->field)
    return error_help(&interp->error, "a dot sets a record's field; for a name, write `%s_%s`",
                      target->name->name, path->field);
  return !failed(whole) &&
         scope_bind(interp, target->name, update(interp, whole, sole, path, value));
}

Value eval_assign(Interp *interp, const Syntax *assignment) {
  Value value = eval(interp, assignment->assign.value);
  const Syntax *target = assignment->assign.target;
  eval_stand_at(interp, assignment->span);
  return !failed(value) && assign_to(interp, target, NULL, value) ? NONE : FAILED;
}
