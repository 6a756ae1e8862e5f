#include "study/design.h"

#include "base/memory.h"
#include "study/digest.h"

typedef struct DesignSlot {
  uint64_t digest;
  size_t setting;
} DesignSlot;

bool design_check_size(double rows, size_t columns, Error *error) {
  if (rows > DESIGN_MAX_ROWS)
    error_set(error, "this experiment would have %.0f rows, and the limit is %d", rows,
              DESIGN_MAX_ROWS);
  else if (rows * (double)columns > DESIGN_MAX_CELLS)
    error_set(error,
              "this experiment would have %.0f rows of %zu columns, past the limit of %d cells",
              rows, columns, DESIGN_MAX_CELLS);
  else
    return true;
  return error_help(error, "use fewer settings or replicates, or let each trial average many runs");
}

bool design_repeat(const Column *column, size_t length, size_t each, size_t rows, Arena *arena,
                   Column *out, Error *error) {
  double *numbers = column->strings ? NULL : ARENA_NEW(arena, double, rows, error);
  const char **strings = column->strings ? ARENA_NEW(arena, const char *, rows, error) : NULL;
  if (!numbers && !strings) return false;
  for (size_t row = 0, source = 0; row < rows; source = (source + 1) % length) {
    for (size_t end = row + each; row < end; row++) {
      if (numbers)
        numbers[row] = column->numbers[source];
      else
        strings[row] = column->strings[source];
    }
  }
  *out = (Column){column->name, numbers, strings, column->logical};
  return true;
}

bool design_cross(const Table *factors, size_t count, Arena *arena, Table *settings, Error *error) {
  double product = 1;
  for (size_t j = 0; j < count; j++) {
    if (factors[j].row_count == 0)
      return error_set(error, "the setting `%s` has no values", factors[j].columns->name);
    product *= (double)factors[j].row_count;
  }
  Column *columns = ARENA_NEW(arena, Column, count, error);
  if (!columns || !design_check_size(product, count, error)) return false;
  size_t rows = (size_t)product;
  size_t each = rows;
  for (size_t j = 0; j < count; j++) {
    size_t length = factors[j].row_count;
    each /= length;
    if (!design_repeat(factors[j].columns, length, each, rows, arena, &columns[j], error))
      return false;
  }
  *settings = (Table){columns, count, rows};
  return true;
}

static int compare_digests(const void *left, const void *right) {
  const DesignSlot *a = left;
  const DesignSlot *b = right;
  return (a->digest > b->digest) - (a->digest < b->digest);
}

static int compare_slots(const void *left, const void *right) {
  const DesignSlot *a = left;
  const DesignSlot *b = right;
  if (a->digest != b->digest) return compare_digests(a, b);
  return (a->setting > b->setting) - (a->setting < b->setting);
}

static void sort_slots(Design *design) {
  size_t count = design->settings.row_count;
  for (size_t s = 0; s < count; s++) design->by_digest[s] = (DesignSlot){design->digests[s], s};
  qsort(design->by_digest, count, sizeof *design->by_digest, compare_slots);
}

static void assign_digests(Design *design) {
  size_t count = design->settings.row_count;
  for (size_t s = 0; s < count; s++) design->digests[s] = digest_row(&design->settings, s);
  sort_slots(design);
  for (size_t i = 0, earlier_equals = 0; i < count; i++) {
    const DesignSlot *slot = &design->by_digest[i];
    earlier_equals = i > 0 && slot[-1].digest == slot->digest ? earlier_equals + 1 : 0;
    design->digests[slot->setting] = digest_word(slot->digest, earlier_equals);
  }
  sort_slots(design);
}

bool design_create(const Trial *trial, const Table *settings, size_t reps, Arena *arena,
                   Design *design, Error *error) {
  size_t count = settings->row_count;
  if (count == 0 || reps == 0) return error_set(error, "this experiment has nothing to run");
  if (!design_check_size((double)count * (double)reps, settings->column_count, error)) return false;
  *design = (Design){.trial = trial, .settings = *settings, .reps = reps, .rows = count * reps};
  design->digests = ARENA_NEW(arena, uint64_t, count, error);
  design->by_digest = ARENA_NEW(arena, DesignSlot, count, error);
  if (!design->digests || !design->by_digest) return false;
  assign_digests(design);
  return true;
}

size_t design_find(const Design *design, uint64_t digest) {
  size_t count = design->settings.row_count;
  DesignSlot wanted = {.digest = digest};
  const DesignSlot *slot =
      bsearch(&wanted, design->by_digest, count, sizeof wanted, compare_digests);
  return slot ? slot->setting : count;
}

bool design_blame(const Design *design, size_t row, Error *error) {
  Text setting = {0};
  if (design->settings.column_count > 0) {
    text_append(&setting, " with ");
    design->trial->describe(design->trial->context, row / design->reps, &setting);
  }
  error_note(error, "in replicate %zu%s", row % design->reps + 1, text_string(&setting));
  text_free(&setting);
  return false;
}
