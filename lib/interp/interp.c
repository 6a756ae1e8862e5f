#include "interp/interp.h"

#include "interp/builtin.h"

void interp_start_worker(Interp *worker, const Interp *parent) {
  worker->session = parent->session;
  worker->heap = (Heap){.limit = parent->heap.limit, .error = &worker->error};
  worker->error.kind = ERROR_NONE;
  worker->control = control_for_worker(&parent->control);
  worker->output = parent->output;
  worker->stream = parent->stream;
  worker->is_worker = true;
  worker->quick_trial = NULL;
  worker->frame = parent->frame;
  worker->frame.first_local = 0;
  worker->locals = (Scope){0};
  worker->trace = NULL;
  worker->raised = false;
  worker->stack_used = parent->stack_used;
  worker->stack_mark = 0;
}

void interp_finish(Interp *interp) {
  heap_finish(&interp->heap);
  free(interp->locals.items);
}

bool interp_write(Interp *interp, Text *text) {
  const Output *output = &interp->output;
  bool ok = text_finish(text, &interp->error) &&
            (!output->write ||
             output->write(output->context, text_string(text), text->length, &interp->error));
  text_free(text);
  return ok;
}

const char *function_help(const Function *function) {
  return function->builtin ? function->builtin->help : function->syntax->help;
}

void function_signature(const Function *function, Text *out) {
  Span span = function->syntax->signature;
  if (function->builtin)
    text_append(out, function->builtin->signature);
  else
    text_append_bytes(out, span.source->text + span.start, span.end - span.start);
}
