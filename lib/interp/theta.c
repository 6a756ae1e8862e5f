#include "interp/theta.h"

#include <math.h>
#include <string.h>

#include "base/number.h"
#include "interp/record.h"

// The member that a name such as "coef" or "coef[2]" starts with.
static const Member *find_stem(const Members *members, const char *name) {
  size_t length = strcspn(name, "[");
  for (size_t i = 0; i < members->count; i++)
    if (strncmp(members->items[i].name, name, length) == 0 && !members->items[i].name[length])
      return &members->items[i];
  return NULL;
}

// `variables`, which may be NULL, are offered too if they depend on parameters alone.
static bool suggest_member(const char *name, const Members *members, const Members *variables,
                           const char *noun, Error *error) {
  LIST(const char *) names = {0};
  Error ignored;
  bool ok = true;
  for (size_t i = 0; ok && i < members->count; i++)
    ok = LIST_PUSH(&names, members->items[i].name, &ignored);
  for (size_t i = 0; ok && variables && i < variables->count; i++)
    if (member_is_quantity(&variables->items[i]) &&
        !members_find(members, variables->items[i].name))
      ok = LIST_PUSH(&names, variables->items[i].name, &ignored);
  names_suggest(name, names.items, names.count, names.count > members->count ? "choice" : noun,
                error);
  free(names.items);
  return false;
}

// Narrows a selection to the element that the name's index, if it has one, picks.
static bool apply_index(const char *name, Selection *selection, Error *error) {
  Shape shape = selection->member->shape;
  const char *at = strchr(name, '[');
  selection->first = 0;
  selection->count = at ? 1 : shape_length(shape);
  if (!at) return true;
  char *end = NULL;
  size_t row = strtoul(at + 1, &end, 10);
  size_t column = shape.rank == RANK_MATRIX && *end == ',' ? strtoul(end + 1, &end, 10)
                                                           : shape.rank != RANK_MATRIX;
  if (strcmp(end, "]") != 0 || row < 1 || row > shape.rows || column < 1 || column > shape.columns)
    return error_set(error, "there is no `%s`: `%s` has %zu element%s", name,
                     selection->member->name, shape_length(shape),
                     text_plural(shape_length(shape)));
  selection->first = (row - 1) * shape.columns + column - 1;
  return true;
}

bool theta_select(const Model *model, const char *name, bool derived, Selection *selection,
                  Error *error) {
  *selection = (Selection){find_stem(&model->parameters, name), true, 0, 0};
  if (!selection->member && derived)
    *selection = (Selection){find_stem(&model->variables, name), false, 0, 0};
  if (!selection->member) {
    error_set(error, "the model has no parameter `%s`", name);
    return suggest_member(name, &model->parameters, derived ? &model->variables : NULL, "parameter",
                          error);
  }
  if (!member_is_quantity(selection->member))
    return error_set(error, "`%s` depends on %s, so it is not a quantity to infer",
                     selection->member->name,
                     selection->member->node->depends ? "draws" : "no parameter");
  return apply_index(name, selection, error);
}

static bool copy_numbers(const char *name, Value given, size_t count, double *out, Error *error) {
  if (!value_is_plain(given) || value_length(given) != count)
    return error_set(error, "`%s` must be %zu number%s, but it is %s", name, count,
                     text_plural(count), value_describe(given).text);
  memcpy(out, value_data(&given), count * sizeof *out);
  return true;
}

// Copies the fields into their places in `values`, and marks those places as given.
static bool read_fields(const Members *members, const char *noun, Value record, double *values,
                        bool *given, Error *error) {
  for (size_t i = 0; i < record_count(record); i++) {
    const char *name = record_name(record, i);
    Selection selection = {.member = find_stem(members, name)};
    if (!selection.member) {
      error_set(error, "the model has no %s `%s`", noun, name);
      return suggest_member(name, members, NULL, noun, error);
    }
    if (!apply_index(name, &selection, error)) return false;
    size_t first = selection.member->offset + selection.first;
    if (!copy_numbers(name, record_value(record, i), selection.count, values + first, error))
      return false;
    for (size_t k = first; k < first + selection.count; k++) {
      if (given[k]) return error_set(error, "`%s` is given twice", name);
      given[k] = true;
    }
  }
  return true;
}

// Reads a record, a table of one row, or a vector in the members' order. Gives which were given.
static bool *read_members(Heap *heap, const Members *members, const char *noun, Value value,
                          double *values, size_t count) {
  bool *given = heap_scratch(heap, count, sizeof *given);
  if (!given) return NULL;
  if (value.kind == VALUE_RECORD || (value.kind == VALUE_TABLE && value_shape(value).rows == 1))
    return read_fields(members, noun, value, values, given, heap->error) ? given : NULL;
  if (!value_is_plain(value) || value_length(value) != count) {
    error_set(heap->error, "the model has %zu number%s in its %ss, but this is %s", count,
              text_plural(count), noun, value_describe(value).text);
    suggest_member("", members, NULL, noun, heap->error);
    return NULL;
  }
  for (size_t i = 0; i < count; i++) {
    values[i] = value_data(&value)[i];
    given[i] = true;
  }
  return given;
}

static bool check_value(const Parameter *parameter, double x, Error *error) {
  if (!isfinite(x) || x < parameter->lower || x > parameter->upper)
    return error_set(error, "`%s` is %s, which is outside its bounds [%s, %s]", parameter->name,
                     number_text(x).text, number_text(parameter->lower).text,
                     number_text(parameter->upper).text);
  return !parameter->integer || x == floor(x) ||
         error_set(error, "`%s` is an integer, so it cannot be %s", parameter->name,
                   number_text(x).text);
}

double *theta_read(Heap *heap, const Model *model, Value given, bool partial) {
  double *theta = heap_scratch(heap, model->theta.count, sizeof *theta);
  const bool *known =
      theta ? read_members(heap, &model->parameters, "parameter", given, theta, model->theta.count)
            : NULL;
  for (size_t i = 0; known && i < model->theta.count; i++) {
    const Parameter *parameter = &model->theta.items[i];
    if (!known[i]) theta[i] = NAN;
    if (known[i] ? !check_value(parameter, theta[i], heap->error)
                 : !partial &&
                       !error_set(heap->error, "the parameter `%s` has no value", parameter->name))
      return NULL;
  }
  return known ? theta : NULL;
}

Value theta_read_observed(Heap *heap, const Model *model, Value given) {
  size_t count = model->release_names.count;
  Value observed = value_array(heap, shape_vector(count));
  const bool *known = failed(observed) ? NULL
                                       : read_members(heap, &model->releases, "release", given,
                                                      observed.array->data, count);
  for (size_t i = 0; known && i < count; i++) {
    const char *name = model->release_names.items[i];
    if (known[i] && isfinite(observed.array->data[i])) continue;
    if (known[i])
      error_set(heap->error, "the observed `%s` is %s, but a release must be finite", name,
                number_text(observed.array->data[i]).text);
    else
      error_set(heap->error, "the release `%s` has no observed value", name);
    return FAILED;
  }
  return known ? observed : FAILED;
}

bool theta_read_range(const Selection *selection, const char *name, Value given, size_t i,
                      double range[2], Error *error) {
  Shape shape = value_shape(given);
  bool is_point = shape.rank != RANK_MATRIX && shape.rows == selection->count;
  bool is_range = shape.rank == RANK_MATRIX ? shapes_match(shape, shape_matrix(selection->count, 2))
                                            : selection->count == 1 && shape.rows == 2;
  if (!value_is_plain(given) || (!is_point && !is_range))
    return selection->count == 1
               ? error_set(error, "`%s` needs a value or [lower, upper], but this is %s", name,
                           value_describe(given).text)
               : error_set(
                     error,
                     "`%s` needs %zu values, or as many rows of [lower, upper], but this is %s",
                     name, selection->count, value_describe(given).text);
  range[0] = value_data(&given)[is_point ? i : 2 * i];
  range[1] = value_data(&given)[is_point ? i : 2 * i + 1];
  if (isnan(range[0]) || isnan(range[1]) || range[0] == INFINITY || range[1] == -INFINITY)
    return error_set(error, "`%s` cannot be %s", name, number_text(range[isfinite(range[0])]).text);
  if (range[0] <= range[1]) return true;
  error_set(error, "the range of `%s` is reversed: %s is above %s", name,
            number_text(range[0]).text, number_text(range[1]).text);
  return error_help(error, "write it as [lower, upper]");
}
