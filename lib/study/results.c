#include "study/results.h"

#include "base/memory.h"

typedef struct ResultField {
  const char *name;
  Entry entry;
  Column *columns; // `entry.length` of them
} ResultField;

static const char SAME_FIELDS[] = "every replicate must give the same fields, of the same lengths";

bool results_start(Results *results, const Design *design, Arena *arena, Error *error) {
  *results = (Results){.design = design, .arena = arena};
  results->batch_at = memory_zeroed(design->rows, sizeof *results->batch_at, error);
  return results->batch_at;
}

void results_finish(Results *results) {
  text_free(&results->journal);
  free(results->batch_at);
}

// ---- The table's columns -----------------------------------------------------------------------

static bool make_column(Results *results, ResultField *field, size_t element, Error *error) {
  Column *column = &field->columns[element];
  *column = (Column){.name = field->name, .logical = field->entry.kind == ENTRY_LOGICAL};
  if (field->entry.is_vector) {
    Text name = {0};
    text_printf(&name, "%s[%zu]", field->name, element + 1);
    column->name = text_finish(&name, error)
                       ? arena_string(results->arena, name.bytes, name.length, error)
                       : NULL;
    text_free(&name);
  }
  size_t rows = results->design->rows;
  if (field->entry.kind == ENTRY_STRING)
    column->strings = ARENA_NEW(results->arena, const char *, rows, error);
  else
    column->numbers = ARENA_NEW(results->arena, double, rows, error);
  return column->name && (column->strings || column->numbers);
}

static bool is_named(const char *name, Wire wanted) {
  return wire_equal((Wire){name, strlen(name), false}, wanted);
}

// The search starts at `hint`, since fields nearly always come in the same order.
static ResultField *find_field(const Results *results, Wire name, size_t hint) {
  for (size_t i = 0; i < results->field_count; i++) {
    ResultField *field = &results->fields[(hint + i) % results->field_count];
    if (wire_equal(field->entry.name, name)) return field;
  }
  return NULL;
}

static bool add_field(Results *results, Entry entry, Column *columns, Error *error) {
  const char *name = arena_string(results->arena, entry.name.bytes, entry.name.length, error);
  if (!name) return false;
  const Table *settings = &results->design->settings;
  for (size_t j = 0; j < settings->column_count; j++) {
    if (!is_named(settings->columns[j].name, entry.name)) continue;
    error_set(error, "the trial's record has a field `%s`, which is also a setting", name);
    return error_help(error, "the table holds the settings already, so drop or rename the field");
  }
  if (find_field(results, entry.name, 0))
    return error_set(error, "the trial's record has two fields named `%s`", name);
  entry.name.bytes = name;
  ResultField *field = &results->fields[results->field_count++];
  *field = (ResultField){name, entry, columns};
  for (size_t k = 0; k < entry.length; k++)
    if (!make_column(results, field, k, error)) return false;
  return true;
}

static bool make_table(Results *results, Wire layout, Error *error) {
  const Design *design = results->design;
  size_t width = design->settings.column_count;
  size_t field_count = 0;
  Entry entry;
  for (Wire rest = layout; batch_next_entry(&rest, &entry); field_count++) width += entry.length;
  if (!design_check_size((double)design->rows, width, error)) return false;
  Column *columns = ARENA_NEW(results->arena, Column, width, error);
  results->fields = ARENA_NEW(results->arena, ResultField, field_count, error);
  if (!columns || !results->fields) return false;
  results->table = (Table){columns, width, design->rows};
  for (size_t j = 0; j < design->settings.column_count; j++)
    if (!design_repeat(&design->settings.columns[j], design->settings.row_count, design->reps,
                       design->rows, results->arena, columns++, error))
      return false;
  for (; batch_next_entry(&layout, &entry); columns += entry.length)
    if (!add_field(results, entry, columns, error)) return false;
  return true;
}

// ---- Matching a batch's layout to the columns --------------------------------------------------

static void describe_entry(Entry entry, Text *out) {
  if (entry.is_vector)
    text_printf(out, "a vector of length %zu", entry.length);
  else
    text_append(out, entry.kind == ENTRY_STRING ? "a string" : "a number");
}

static bool check_entry(const ResultField *field, Entry entry, Error *error) {
  if (entry.length == field->entry.length &&
      (entry.kind == ENTRY_STRING) == (field->entry.kind == ENTRY_STRING))
    return true;
  Text contrast = {0};
  describe_entry(entry, &contrast);
  text_append(&contrast, ", but in the first replicate it is ");
  describe_entry(field->entry, &contrast);
  error_set(error, "the trial's `%s` is %s", field->name, text_string(&contrast));
  text_free(&contrast);
  return false;
}

// Sets `order[i]` to the field that the layout's entry i fills. `seen` starts all false.
static bool match_layout(const Results *results, Wire layout, ResultField **order, bool *seen,
                         Error *error) {
  Entry entry;
  for (size_t i = 0; batch_next_entry(&layout, &entry); i++) {
    ResultField *field = find_field(results, entry.name, i);
    if (!field || seen[field - results->fields])
      return error_set(error, "the trial's record has a field `%.*s` that the first one lacks",
                       (int)size_min(entry.name.length, ERROR_TEXT_SIZE), entry.name.bytes);
    if (!check_entry(field, entry, error)) return false;
    seen[field - results->fields] = true;
    order[i] = field;
    for (size_t k = 0; entry.kind != ENTRY_LOGICAL && k < entry.length; k++)
      field->columns[k].logical = false;
  }
  for (size_t i = 0; i < results->field_count; i++)
    if (!seen[i])
      return error_set(error, "the trial's record lacks the field `%s` that the first one has",
                       results->fields[i].name);
  return true;
}

// ---- Filling rows ------------------------------------------------------------------------------

static bool fill_string(Results *results, const Column *column, Wire string, Error *error) {
  const char **cell = (const char **)&column->strings[results->filled];
  bool repeats = results->filled > 0 && is_named(cell[-1], string);
  *cell = repeats ? cell[-1] : arena_string(results->arena, string.bytes, string.length, error);
  return *cell;
}

static bool fill_row(Results *results, ResultField *const *order, Wire *values, Error *error) {
  for (size_t i = 0; i < results->field_count; i++) {
    const ResultField *field = order[i];
    if (field->entry.kind == ENTRY_STRING) {
      if (!fill_string(results, field->columns, wire_string(values), error)) return false;
      continue;
    }
    for (size_t k = 0; k < field->entry.length; k++)
      ((double *)field->columns[k].numbers)[results->filled] = wire_number(values);
  }
  results->filled++;
  return true;
}

static bool fill_rows(Results *results, Batch batch, size_t count, Error *error) {
  ResultField **order = memory_zeroed(results->field_count, sizeof *order, error);
  bool *seen = memory_zeroed(results->field_count, sizeof *seen, error);
  bool ok = order && seen &&
            (match_layout(results, batch.layout, order, seen, error) ||
             error_help(error, "%s", SAME_FIELDS));
  for (size_t i = 0; ok && i < count; i++) ok = fill_row(results, order, &batch.values, error);
  free(order);
  free(seen);
  return ok;
}

// Gives the number of the batch's rows that the experiment wants.
static size_t batch_starting_at(const Results *results, size_t row, Batch *batch) {
  if (!results->batch_at[row]) return 0;
  Wire rest = wire_of(&results->journal);
  wire_take(&rest, results->batch_at[row] - 1);
  return batch_next(&rest, batch) ? size_min(batch->count, results->design->reps - batch->first)
                                  : 0;
}

size_t results_rows_at(const Results *results, size_t row) {
  Batch batch;
  return batch_starting_at(results, row, &batch);
}

static bool fill_table(Results *results, Error *error) {
  const Design *design = results->design;
  while (results->filled < design->rows) {
    Batch batch;
    size_t count = batch_starting_at(results, results->filled, &batch);
    if (count == 0) break;
    if ((results->filled == 0 && !make_table(results, batch.layout, error)) ||
        !fill_rows(results, batch, count, error))
      return design_blame(design, results->filled, error);
    if (results->silent || count < batch.count || batch.printed.length == 0) continue;
    if (!design->trial->print(design->trial->context, batch.printed.bytes, batch.printed.length,
                              error))
      return false;
  }
  return true;
}

bool results_update(Results *results, Error *error) {
  if (!text_finish(&results->journal, error)) return false;
  const Design *design = results->design;
  Wire rest = wire_of(&results->journal);
  wire_take(&rest, results->indexed);
  for (Batch batch; batch_next(&rest, &batch);) {
    size_t setting = design_find(design, batch.setting);
    if (setting < design->settings.row_count && batch.first < design->reps)
      results->batch_at[setting * design->reps + batch.first] = 1 + results->indexed;
    results->indexed = results->journal.length - rest.length;
  }
  return fill_table(results, error);
}
