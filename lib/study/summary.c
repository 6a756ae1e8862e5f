#include "study/summary.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "study/digest.h"

typedef struct Groups {
  size_t count;
  size_t *of_row;
  size_t *first_row; // per group
} Groups;

static bool same_cell(const Column *column, size_t a, size_t b) {
  if (column->strings) return strcmp(column->strings[a], column->strings[b]) == 0;
  double x = column->numbers[a];
  double y = column->numbers[b];
  return x == y || (isnan(x) && isnan(y));
}

static bool same_row(const Table *keys, size_t a, size_t b) {
  for (size_t j = 0; j < keys->column_count; j++)
    if (!same_cell(&keys->columns[j], a, b)) return false;
  return true;
}

// `slots` is a hash table of 1 + a group's index, or 0.
static size_t group_for(const Table *keys, size_t row, size_t *slots, size_t capacity,
                        Groups *groups) {
  size_t slot = digest_row(keys, row) % capacity;
  while (slots[slot] && !same_row(keys, groups->first_row[slots[slot] - 1], row))
    slot = (slot + 1) % capacity;
  if (!slots[slot]) {
    groups->first_row[groups->count++] = row;
    slots[slot] = groups->count;
  }
  return slots[slot] - 1;
}

// An experiment's rows come in long runs of one group, so only the first of a run is looked up.
static bool find_groups(const Table *keys, Arena *arena, Groups *groups, Error *error) {
  size_t runs = 0;
  for (size_t row = 0; row < keys->row_count; row++)
    runs += row == 0 || !same_row(keys, row - 1, row);
  size_t capacity = 2 * runs + 1;
  size_t *slots = ARENA_NEW(arena, size_t, capacity, error);
  *groups = (Groups){.of_row = ARENA_NEW(arena, size_t, keys->row_count, error),
                     .first_row = ARENA_NEW(arena, size_t, runs, error)};
  if (!slots || !groups->of_row || !groups->first_row) return false;
  for (size_t row = 0; row < keys->row_count; row++) {
    bool continues = row > 0 && same_row(keys, row - 1, row);
    groups->of_row[row] =
        continues ? groups->of_row[row - 1] : group_for(keys, row, slots, capacity, groups);
  }
  return true;
}

static bool pick_keys(const Column *key, const Groups *groups, Arena *arena, Column *out,
                      Error *error) {
  double *numbers = key->strings ? NULL : ARENA_NEW(arena, double, groups->count, error);
  const char **strings = key->strings ? ARENA_NEW(arena, const char *, groups->count, error) : NULL;
  if (!numbers && !strings) return false;
  for (size_t g = 0; g < groups->count; g++) {
    if (numbers)
      numbers[g] = key->numbers[groups->first_row[g]];
    else
      strings[g] = key->strings[groups->first_row[g]];
  }
  *out = (Column){key->name, numbers, strings, key->logical};
  return true;
}

typedef struct Moments {
  size_t count;
  long double sum, squares; // the squares are about the mean
} Moments;

static void find_moments(const double *x, size_t rows, const Groups *groups, Moments *moments) {
  for (size_t row = 0; row < rows; row++) {
    moments[groups->of_row[row]].count++;
    moments[groups->of_row[row]].sum += x[row];
  }
  for (size_t row = 0; row < rows; row++) {
    Moments *group = &moments[groups->of_row[row]];
    long double gap = x[row] - (double)(group->sum / group->count);
    group->squares += gap * gap;
  }
}

// Fills `out[0]` with the means, and `out[1]` with sd / sqrt(count), which is NaN for one value.
static bool average(const Column *column, size_t rows, const Groups *groups, Arena *arena,
                    Column *out, Error *error) {
  static const char SUFFIX[] = "_se";
  size_t length = strlen(column->name);
  char *name = ARENA_NEW(arena, char, length + sizeof SUFFIX, error);
  double *means = ARENA_NEW(arena, double, groups->count, error);
  double *errors = ARENA_NEW(arena, double, groups->count, error);
  Moments *moments = ARENA_NEW(arena, Moments, groups->count, error);
  if (!name || !means || !errors || !moments) return false;
  memcpy(mempcpy(name, column->name, length), SUFFIX, sizeof SUFFIX);
  find_moments(column->numbers, rows, groups, moments);
  for (size_t g = 0; g < groups->count; g++) {
    long double count = moments[g].count;
    means[g] = (double)(moments[g].sum / count);
    errors[g] = count > 1 ? (double)sqrtl(moments[g].squares / (count - 1) / count) : NAN;
  }
  out[0] = (Column){.name = column->name, .numbers = means};
  out[1] = (Column){.name = name, .numbers = errors};
  return true;
}

static bool is_key(size_t column, const size_t *by, size_t by_count) {
  for (size_t k = 0; k < by_count; k++)
    if (by[k] == column) return true;
  return false;
}

static bool check_name_is_free(const Table *runs, const Column *pair, Error *error) {
  for (size_t j = 0; j < runs->column_count; j++) {
    if (strcmp(runs->columns[j].name, pair[1].name) != 0) continue;
    error_set(error, "the standard error of `%s` would be named `%s`, but that is a column already",
              pair[0].name, pair[1].name);
    return error_help(error, "rename the column `%s`", pair[1].name);
  }
  return true;
}

bool summary_by(const Table *runs, const size_t *by, size_t by_count, Arena *arena, Table *summary,
                Error *error) {
  Column *keys = ARENA_NEW(arena, Column, by_count, error);
  Column *columns = ARENA_NEW(arena, Column, by_count + 2 * runs->column_count, error);
  if (!keys || !columns) return false;
  for (size_t k = 0; k < by_count; k++) {
    keys[k] = runs->columns[by[k]];
    if (is_key(by[k], by, k)) return error_set(error, "`by` names `%s` twice", keys[k].name);
  }
  Groups groups;
  if (!find_groups(&(Table){keys, by_count, runs->row_count}, arena, &groups, error)) return false;
  size_t width = 0;
  for (; width < by_count; width++)
    if (!pick_keys(&keys[width], &groups, arena, &columns[width], error)) return false;
  for (size_t j = 0; j < runs->column_count; j++) {
    if (runs->columns[j].strings || is_key(j, by, by_count)) continue;
    if (!average(&runs->columns[j], runs->row_count, &groups, arena, &columns[width], error) ||
        !check_name_is_free(runs, &columns[width], error))
      return false;
    width += 2;
  }
  *summary = (Table){columns, width, groups.count};
  return true;
}
