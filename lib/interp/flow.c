// Blocks, branches and loops. A condition that turns out symbolic hands over to the tracer.
#include <math.h>

#include "interp/eval.h"
#include "interp/index.h"
#include "interp/trace.h"

Value eval_block(Interp *interp, const Syntax *block) {
  size_t mark = heap_mark(&interp->heap);
  Value value = NONE;
  for (size_t i = 0; !failed(value) && i < block->list.count; i++) {
    heap_unwind(&interp->heap, mark, NONE);
    value = eval(interp, block->list.items[i].value);
  }
  return value;
}

Value eval_condition(Interp *interp, const Syntax *condition) {
  Value value = eval(interp, condition);
  if (failed(value) || (value.kind == VALUE_NUMBER && !isnan(value.number))) return value;
  Error *error = &interp->error;
  Span place = eval_place(interp, condition->span);
  if (!value_is_numeric(value) || value_length(value) != 1) {
    error_at(error, place, "a condition must be true or false, but this is %s",
             value_describe(value).text);
    if (value_is_numeric(value))
      error_help(error, "use `ifelse` to choose by element, or `any` or `all`");
    return FAILED;
  }
  eval_stand_at(interp, condition->span);
  if (value.kind == VALUE_SYMBOLIC) return value;
  if (!isnan(*value_data(&value))) return value_number(*value_data(&value));
  error_at(error, place, "cannot branch on NaN");
  return interp_help(interp, "`is_nan(x)` tests for a missing or undefined number");
}

Value eval_if(Interp *interp, const Syntax *branch) {
  Value condition = eval_condition(interp, branch->branch.condition);
  if (failed(condition)) return FAILED;
  if (condition.kind == VALUE_SYMBOLIC) return trace_branch(interp, branch, condition);
  const Syntax *arm = condition.number != 0 ? branch->branch.then : branch->branch.otherwise;
  return arm ? eval(interp, arm) : NONE;
}

// Runs the body, and lets go of all temporaries since the mark.
static bool iterate(Interp *interp, const Syntax *loop, size_t mark) {
  bool ok = control_continue(&interp->control, &interp->error) &&
            !failed(eval_block(interp, loop->loop.body));
  heap_unwind(&interp->heap, mark, NONE);
  return ok;
}

Value eval_while(Interp *interp, const Syntax *loop) {
  size_t mark = heap_mark(&interp->heap);
  for (;;) {
    Value condition = eval_condition(interp, loop->loop.subject);
    if (failed(condition)) return FAILED;
    if (condition.kind == VALUE_SYMBOLIC) return trace_while(interp, loop, condition);
    if (condition.number == 0) return NONE;
    if (!iterate(interp, loop, mark)) return FAILED;
  }
}

// A range is never built, so it can be longer than a vector, or have symbolic ends.
static Value for_range(Interp *interp, const Syntax *loop) {
  Value ends[2];
  double count = 0;
  if (!eval_range_ends(interp, loop->loop.subject, ends)) return FAILED;
  if (ends[0].kind == VALUE_SYMBOLIC || ends[1].kind == VALUE_SYMBOLIC)
    return trace_for(interp, loop, ends[0], ends[1]);
  if (!range_count(ends[0].number, ends[1].number, &count, &interp->error)) {
    error_locate(&interp->error, eval_place(interp, loop->loop.subject->span));
    return FAILED;
  }
  size_t mark = heap_mark(&interp->heap);
  for (int64_t i = 0; (double)i < count; i++)
    if (!scope_bind(interp, loop->loop.variable, value_number(ends[0].number + (double)i)) ||
        !iterate(interp, loop, mark))
      return FAILED;
  return NONE;
}

Value eval_for(Interp *interp, const Syntax *loop) {
  const Syntax *subject = loop->loop.subject;
  if (subject->kind == SYNTAX_BINARY && subject->operation.kind == OPERATOR_RANGE)
    return for_range(interp, loop);
  Value sequence = eval(interp, subject);
  if (failed(sequence)) return FAILED;
  if (!index_is_sequence(sequence)) {
    error_at(&interp->error, eval_place(interp, subject->span),
             "`for` goes through a vector or a list of strings, but this is %s",
             value_describe(sequence).text);
    if (value_shape(sequence).rank == RANK_MATRIX)
      error_help(&interp->error, "to go through its rows, write `for i in 1:nrow(x)`");
    return FAILED;
  }
  size_t mark = heap_mark(&interp->heap);
  for (size_t i = 0; i < value_length(sequence); i++)
    if (!scope_bind(interp, loop->loop.variable, index_element(interp, sequence, i)) ||
        !iterate(interp, loop, mark))
      return FAILED;
  return NONE;
}
