#include "interp/fingerprint.h"

#include <string.h>
#include <sys/stat.h>

#include "interp/model.h"
#include "interp/outline.h"
#include "interp/record.h"
#include "interp/session.h"
#include "io/csv.h"
#include "io/file.h"
#include "study/digest.h"

typedef LIST(const Object *) Objects;

typedef struct Survey {
  Interp *interp;
  uint64_t code, captured;
  Objects functions; // in the order in which they were met; a function's place stands for it
  Objects holders;   // likewise for records, models and fits, which may be shared many times over
  LIST(const char *) strings;
  bool reads_arguments, reads_files;
} Survey;

static bool survey_value(Survey *survey, Value value);

static void note_word(Survey *survey, uint64_t word) {
  survey->captured = digest_word(survey->captured, word);
}

static void note_numbers(Survey *survey, const double *numbers, size_t count) {
  survey->captured = digest_bytes(survey->captured, numbers, count * sizeof *numbers);
}

static void note_name(Survey *survey, const char *name) {
  survey->captured = digest_string(survey->captured, name);
}

static bool keep_string(Survey *survey, const char *string) {
  return LIST_PUSH(&survey->strings, string, &survey->interp->error);
}

// Notes the object's place in the list, and adds it if it is new.
static bool meet(Survey *survey, Objects *list, const Object *object, bool *is_new) {
  size_t place = 0;
  while (place < list->count && list->items[place] != object) place++;
  note_word(survey, place);
  *is_new = place == list->count;
  return !*is_new || LIST_PUSH(list, object, &survey->interp->error);
}

// ---- Values ------------------------------------------------------------------------------------

static void note_node(Survey *survey, const Node *node) {
  const Detail *detail = &node->detail;
  const uint64_t words[] = {node->op,       node->length,       detail->offset, detail->size,
                            detail->family, detail->upper_tail, detail->log};
  survey->captured = digest_bytes(survey->captured, words, sizeof words);
  for (size_t i = 0; i < node->argument_count; i++) note_word(survey, node->arguments[i]->id);
  if (node->op == OP_CONSTANT) note_numbers(survey, node->constant, node->length);
}

static void note_members(Survey *survey, const Members *members) {
  for (size_t i = 0; i < members->count; i++) {
    note_name(survey, members->items[i].name);
    note_word(survey, members->items[i].node->id);
  }
}

static void note_model(Survey *survey, const Model *model) {
  for (size_t i = 0; i < model->graph.nodes.count; i++)
    note_node(survey, model->graph.nodes.items[i]);
  note_members(survey, &model->releases);
  note_members(survey, &model->variables);
}

static void note_seeds(Survey *survey, const Fit *fit) {
  if (fit->rows.matrix)
    note_numbers(survey, fit->rows.matrix, fit->rows.count * fit->model->seed_columns);
  note_word(survey, fit->rows.key.words[0]);
  note_word(survey, fit->rows.key.words[1]);
}

static bool survey_children(Survey *survey, const Object *object, size_t count) {
  note_word(survey, count);
  for (size_t i = 0; i < count; i++)
    if (!survey_value(survey, object->children[i])) return false;
  return true;
}

static bool survey_holder(Survey *survey, Value value) {
  bool is_new = false;
  if (!meet(survey, &survey->holders, value.object, &is_new)) return false;
  if (!is_new) return true;
  if (value.kind == VALUE_MODEL) note_model(survey, value.model);
  if (value.kind == VALUE_FIT) note_seeds(survey, value.fit);
  if (value.kind == VALUE_MODEL || value.kind == VALUE_FIT)
    return survey_children(survey, value.object, 1);
  for (size_t i = 0; i < record_count(value); i++) note_name(survey, record_name(value, i));
  return survey_children(survey, value.object, record_count(value));
}

static bool survey_value(Survey *survey, Value value) {
  note_word(survey, value.kind);
  note_word(survey, value.logical);
  bool is_new = false;
  switch (value.kind) {
  case VALUE_NUMBER:
  case VALUE_ARRAY:
    note_word(survey, value_shape(value).rank);
    note_word(survey, value_shape(value).rows);
    note_numbers(survey, value_data(&value), value_length(value));
    return true;
  case VALUE_STRING:
    note_name(survey, value.string->text);
    return keep_string(survey, value.string->text);
  case VALUE_STRINGS: return survey_children(survey, value.object, value.object->child_count);
  case VALUE_RECORD:
  case VALUE_TABLE:
  case VALUE_MODEL:
  case VALUE_FIT: return survey_holder(survey, value);
  case VALUE_FUNCTION: return meet(survey, &survey->functions, value.object, &is_new);
  default: return true;
  }
}

// ---- Functions ---------------------------------------------------------------------------------

static Value kept_value(const Function *function, const Symbol *name) {
  for (size_t i = 0; i + 1 < function->object.child_count; i++)
    if (function->syntax->mentions[i] == name) return function->object.children[1 + i];
  return FAILED;
}

// What the evaluator would find outside the function; FAILED if nothing.
static Value look_up(const Session *session, const Function *function, Mention mention) {
  const Value candidates[] = {
      kept_value(function, mention.name),
      function_unit(function)->library ? FAILED : scope_get(&session->globals, mention.name),
      scope_get(&session->library, mention.name)};
  for (size_t i = 0; i < COUNT_OF(candidates); i++)
    if (mention.called ? candidates[i].kind == VALUE_FUNCTION : !failed(candidates[i]))
      return candidates[i];
  return FAILED;
}

static void survey_builtin(Survey *survey, const char *name) {
  survey->code = digest_string(survey->code, name);
  if (strcmp(name, "arg") == 0) survey->reads_arguments = true;
  if (strcmp(name, "read_csv") == 0 || strcmp(name, "read_matrix") == 0) survey->reads_files = true;
}

static bool survey_function(Survey *survey, const Function *function) {
  if (function->builtin) {
    survey_builtin(survey, function->syntax->name->name);
    return true;
  }
  Outline outline;
  bool ok = outline_function(function->syntax, &outline, &survey->interp->error);
  survey->code = digest_word(survey->code, outline.digest);
  for (size_t i = 0; ok && i < outline.outside.count; i++)
    ok = survey_value(survey, look_up(survey->interp->session, function, outline.outside.items[i]));
  for (size_t i = 0; ok && i < outline.strings.count; i++)
    ok = keep_string(survey, outline.strings.items[i]);
  outline_free(&outline);
  return ok;
}

// ---- The world outside the script --------------------------------------------------------------

static bool note_file(Survey *survey, const char *path) {
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) return true;
  Text bytes = {0};
  Interp *interp = survey->interp;
  bool ok = file_read(path, CSV_SIZE_LIMIT, &interp->control, &bytes, &interp->error);
  survey->captured = digest_bytes(survey->captured, text_string(&bytes), bytes.length);
  text_free(&bytes);
  return ok;
}

// It counts as read, also if a checkpoint or the other ranks leave no replicate to run here.
static bool note_argument(Survey *survey, const char *name) {
  Session *session = survey->interp->session;
  const SessionOptions *options = &session->options;
  size_t length = strlen(name);
  for (size_t i = 0; i < options->argument_count; i++) {
    const char *pair = options->arguments[i];
    if (strncmp(pair, name, length) != 0 || pair[length] != '=') continue;
    note_name(survey, pair);
    session->arguments_read[i] = true;
    if (survey->reads_files && !note_file(survey, pair + length + 1)) return false;
  }
  return true;
}

static bool survey_world(Survey *survey, const Table *settings) {
  for (size_t j = 0; j < settings->column_count; j++)
    for (size_t row = 0; settings->columns[j].strings && row < settings->row_count; row++)
      if (!keep_string(survey, settings->columns[j].strings[row])) return false;
  for (size_t i = 0; i < survey->strings.count; i++) {
    if (survey->reads_arguments && !note_argument(survey, survey->strings.items[i])) return false;
    if (survey->reads_files && !note_file(survey, survey->strings.items[i])) return false;
  }
  return true;
}

bool fingerprint_trial(Interp *interp, Value trial, const Table *settings, Origin *origin) {
  Survey survey = {.interp = interp};
  bool ok = survey_value(&survey, trial);
  for (size_t i = 0; ok && i < survey.functions.count; i++)
    ok = survey_function(&survey, (const Function *)survey.functions.items[i]);
  ok = ok && survey_world(&survey, settings);
  origin->code = survey.code;
  origin->captured = survey.captured;
  free(survey.functions.items);
  free(survey.holders.items);
  free(survey.strings.items);
  return ok;
}
