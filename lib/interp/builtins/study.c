// Simulation studies.
#include "interp/builtin.h"
#include "interp/fingerprint.h"
#include "interp/ranks.h"
#include "interp/record.h"
#include "interp/resume.h"
#include "interp/session.h"
#include "interp/trial.h"
#include "study/experiment.h"
#include "study/summary.h"

enum { TRIAL, SETTINGS, REPS, CHECKPOINT };

static bool read_factor(const Invocation *call, Field field, Arena *arena, Table *factor) {
  bool numeric = value_is_plain(field.value) && value_shape(field.value).rank != RANK_MATRIX;
  if (!numeric && !value_is_text(field.value)) {
    error_at(call->error, call->arguments[SETTINGS].span,
             "the setting `%s` must hold numbers or strings, but it is %s", field.name,
             value_describe(field.value).text);
    return error_help(call->error,
                      "let the setting be a name or an index, and choose in the trial");
  }
  Value table = table_new(call->heap, &field, 1);
  return !failed(table) && table_from_value(table, arena, factor, call->error);
}

static bool read_settings(const Invocation *call, Arena *arena, Table *settings) {
  *settings = (Table){.row_count = 1};
  Value given = argument(call, SETTINGS);
  if (given.kind == VALUE_NONE) return true;
  if (given.kind == VALUE_TABLE) return table_from_value(given, arena, settings, call->error);
  if (!argument_kind(call, SETTINGS, VALUE_RECORD, "a record of values to combine, or a table"))
    return false;
  size_t count = record_count(given);
  Table *factors = ARENA_NEW(arena, Table, count, call->error);
  if (!factors) return false;
  for (size_t j = 0; j < count; j++)
    if (!read_factor(call, (Field){record_name(given, j), record_value(given, j)}, arena,
                     &factors[j]))
      return false;
  return design_cross(factors, count, arena, settings, call->error);
}

static bool read_checkpoint(const Invocation *call, const char **path) {
  if (!argument_given(call, CHECKPOINT)) return true;
  if (!argument_string(call, CHECKPOINT, path)) return false;
  if (!call->interp->is_worker) return resume_adopt_seed(call->interp, *path);
  error_at(call->error, call->arguments[CHECKPOINT].span,
           "an experiment within another cannot have a checkpoint");
  return error_help(call->error, "give the checkpoint to the outer one");
}

static Value run_trials(const Invocation *call, Arena *arena) {
  Interp *interp = call->interp;
  ScriptTrial trial = {.parent = interp, .function = argument(call, TRIAL)};
  Experiment experiment = {.trial = trial_callbacks(&trial),
                           .cluster = ranks_cluster(interp),
                           .control = &interp->control};
  if (!builtin_outside_models(call) || !argument_kind(call, TRIAL, VALUE_FUNCTION, "a function") ||
      !read_settings(call, arena, &trial.settings) ||
      !argument_count(call, REPS, 1, &experiment.reps) ||
      !read_checkpoint(call, &experiment.checkpoint))
    return FAILED;
  if ((experiment.checkpoint || experiment.cluster) &&
      !fingerprint_trial(interp, trial.function, &trial.settings, &experiment.origin))
    return FAILED;
  experiment.settings = trial.settings;
  experiment.seed_chosen = interp->session->options.seeded;
  experiment.origin.seed = interp->session->options.seed;
  // The stream moves on only after a success, so an interrupted call can be made again.
  Stream stream = interp->stream;
  experiment.origin.key = stream_split(&stream);
  const FunctionSyntax *syntax = trial.function.function->syntax;
  bool quick = interp->quick_trial == syntax;
  experiment.quick = &quick;
  Table table;
  Error error;
  if (!experiment_run(&experiment, arena, &table, &error)) {
    *call->error = error;
    return FAILED;
  }
  interp->stream = stream;
  interp->quick_trial = quick ? syntax : NULL;
  return table_to_value(call->heap, &table);
}

static Value run_summary(const Invocation *call, Arena *arena) {
  Value runs = argument(call, 0);
  Value names = NONE;
  Table table;
  if (!argument_kind(call, 0, VALUE_TABLE, "a table") ||
      (argument_given(call, 1) && !argument_strings(call, 1, &names)) ||
      !table_from_value(runs, arena, &table, call->error))
    return FAILED;
  size_t count = argument_given(call, 1) ? value_length(names) : 0;
  size_t *by = ARENA_NEW(arena, size_t, count, call->error);
  if (!by) return FAILED;
  for (size_t k = 0; k < count; k++) {
    if (failed(record_get(runs, value_string_at(names, k), call->error))) {
      argument_blame(call, 1);
      return FAILED;
    }
    by[k] = record_find(runs, value_string_at(names, k));
  }
  Table summary;
  return summary_by(&table, by, count, arena, &summary, call->error)
             ? table_to_value(call->heap, &summary)
             : FAILED;
}

enum { EXPERIMENT, SUMMARIZE };

static Value run_study(const Invocation *call) {
  Arena arena = {0};
  Value result = call->function->builtin->variant == EXPERIMENT ? run_trials(call, &arena)
                                                                : run_summary(call, &arena);
  arena_free(&arena);
  return result;
}

const Builtin BUILTINS_STUDY[] = {
    {"experiment(trial, settings = none, reps = 1000, checkpoint = none)", run_study,
     "Calls `trial` `reps` times at each setting, on all cores, and gives a table with a row per "
     "call: the setting, then the fields of the record that the trial returned. A record of "
     "`settings` gives every combination of its values, and a table is taken row by row. With "
     "`checkpoint`, finished replicates are kept in that file, and a later run resumes from it.\n"
     "Example: experiment(fn(n) { {estimate: mean(normal(size = n))} }, {n: [10, 100]}, reps = 2)",
     EXPERIMENT},
    {"summarize(runs, by = none)", run_study,
     "For each distinct value of the columns `by`, the mean of every other column of numbers or "
     "logicals, with its standard error as `NAME_se`.\n"
     "Example: summarize(table({n: [10, 10, 20, 20], width: [4, 6, 2, 3]}), by = \"n\")",
     SUMMARIZE},
    {0},
};
