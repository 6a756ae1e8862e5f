#include "interp/trial.h"

#include "interp/print.h"
#include "interp/record.h"

typedef struct TrialWorker {
  Interp interp;
  const ScriptTrial *trial;
  Argument arguments[]; // one per column of the settings
} TrialWorker;

static void *open_worker(void *context, const Control *control, Error *error) {
  const ScriptTrial *trial = context;
  size_t size = sizeof(TrialWorker) + trial->settings.column_count * sizeof(Argument);
  TrialWorker *worker = memory_zeroed(1, size, error);
  if (!worker) return NULL;
  interp_start_worker(&worker->interp, trial->parent);
  worker->interp.control = *control;
  worker->trial = trial;
  return worker;
}

static void close_worker(void *context) {
  TrialWorker *worker = context;
  interp_finish(&worker->interp);
  free(worker);
}

static bool keep_printed(void *context, const char *bytes, size_t length, Error *error) {
  text_append_bytes(context, bytes, length);
  return text_finish(context, error);
}

static Value number_at(const Column *column, size_t row) {
  return column->logical ? value_logical(column->numbers[row] != 0)
                         : value_number(column->numbers[row]);
}

static Value call_trial(TrialWorker *worker, size_t setting) {
  const Table *settings = &worker->trial->settings;
  for (size_t j = 0; j < settings->column_count; j++) {
    const Column *column = &settings->columns[j];
    Value value = column->strings ? value_string(&worker->interp.heap, column->strings[setting])
                                  : number_at(column, setting);
    if (failed(value)) return FAILED;
    worker->arguments[j] = (Argument){.name = column->name, .value = value};
  }
  return interp_call(&worker->interp, worker->trial->function, worker->arguments,
                     settings->column_count);
}

// False if a table has no columns for such a value.
static bool add_field(Outcome *outcome, const char *name, Value value) {
  if (value.kind == VALUE_STRING) {
    outcome_add_string(outcome, name, value.string->text);
    return true;
  }
  if (!value_is_plain(value) || value_shape(value).rank == RANK_MATRIX) return false;
  size_t length = value_length(value);
  if (length == 1)
    outcome_add_number(outcome, name, *value_data(&value), value.logical);
  else
    outcome_add_vector(outcome, name, value_data(&value), length, value.logical);
  return true;
}

// A test or an interval may be the result as it is: its witnesses and lists are then left out.
static bool add_result(Outcome *outcome, Value result, Error *error) {
  if (result.kind != VALUE_RECORD) {
    if (add_field(outcome, "value", result)) return true;
    error_set(error, "a trial must give a record, but this one gave %s",
              value_describe(result).text);
    return error_help(error, "end it with what should be kept, as in `{estimate: mean(x)}`");
  }
  for (size_t i = 0; i < record_count(result); i++) {
    Value value = record_value(result, i);
    if (add_field(outcome, record_name(result, i), value) || result.record->role != ROLE_PLAIN)
      continue;
    error_set(error, "the trial's `%s` is %s, which does not fit in a table",
              record_name(result, i), value_describe(value).text);
    return error_help(error, "a field may be a number, a logical, a string or a vector of numbers");
  }
  return true;
}

static bool run_replicate(void *context, size_t setting, StreamKey key, Outcome *outcome,
                          Error *error) {
  TrialWorker *worker = context;
  Interp *interp = &worker->interp;
  stream_start(&interp->stream, key);
  interp->output = (Output){keep_printed, &outcome->printed};
  size_t mark = heap_mark(&interp->heap);
  Value result = call_trial(worker, setting);
  bool ok = !failed(result) && add_result(outcome, result, &interp->error);
  heap_unwind(&interp->heap, mark, NONE);
  if (!ok) *error = interp->error;
  return ok;
}

static void describe_setting(void *context, size_t setting, Text *out) {
  const Table *settings = &((const ScriptTrial *)context)->settings;
  for (size_t j = 0; j < settings->column_count; j++) {
    const Column *column = &settings->columns[j];
    text_printf(out, "%s%s = ", j > 0 ? ", " : "", column->name);
    if (column->strings)
      text_printf(out, "\"%s\"", column->strings[setting]);
    else
      print_inline(number_at(column, setting), out);
  }
}

static bool pass_printed(void *context, const char *bytes, size_t length, Error *error) {
  Output output = ((const ScriptTrial *)context)->parent->output;
  return !output.write || output.write(output.context, bytes, length, error);
}

Trial trial_callbacks(ScriptTrial *trial) {
  return (Trial){trial, open_worker, close_worker, run_replicate, describe_setting, pass_printed};
}
