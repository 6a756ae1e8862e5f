// Models, fits and the results of inference, in words that can be read aloud.
#include <math.h>

#include "base/number.h"
#include "interp/model.h"
#include "interp/print.h"
#include "interp/record.h"

enum { RESULT_DIGITS = 4, MOST_CLAIMS_SHOWN = 20 };

// The fields of a result are all there, since changing one makes it a plain record.
static Value field(Value record, const char *name) {
  return record_value(record, record_find(record, name));
}
static double number(Value record, const char *name) { return field(record, name).number; }
static const char *string(Value record, const char *name) {
  return field(record, name).string->text;
}

static void print_confidence(Value result, Text *out) {
  text_printf(out, "%s%% confidence", number_text(100 * (1 - number(result, "alpha"))).text);
}

// The ends are rounded outward, with enough digits to show three of the width, and all
// before the point.
static void print_ends(double lower, double upper, Text *out) {
  const int most_digits = 15;
  double ends[] = {lower, upper};
  for (int side = 0; side < 2; side++) {
    double x = ends[side];
    double digits =
        fmin(most_digits, fmax(RESULT_DIGITS, ceil(log10(fabs(x) / (upper - lower))) + 3));
    if (fabs(x) < pow(10, most_digits)) digits = fmax(digits, floor(log10(fabs(x))) + 1);
    NumberText text = number_format(x, isfinite(x) && x != 0 ? (int)digits : RESULT_DIGITS);
    double shown = number_parse(text.text, NULL);
    if (side == 0 ? shown > x : shown < x) {
      double unit = pow(10, floor(log10(fabs(x))) + 1 - digits);
      text = number_format(side == 0 ? shown - unit : shown + unit, (int)digits);
    }
    text_printf(out, side == 0 ? "[%s, " : "%s]", text.text);
  }
}

static void print_interval(Value interval, Text *out) {
  print_confidence(interval, out);
  text_printf(out, " interval for %s: ", string(interval, "name"));
  if (number(interval, "empty") != 0)
    text_append(out, "empty");
  else
    print_ends(number(interval, "lower"), number(interval, "upper"), out);
  text_printf(out, " (%s depth)", string(interval, "depth"));
  if (number(interval, "empty") != 0)
    text_append(
        out, "\n  No parameter values within the declared bounds are consistent with the release.");
  Value limits = field(interval, "limited_by");
  if (value_length(limits) == 0) return;
  text_printf(out, "\n  It is limited by the declared bound%s ", text_plural(value_length(limits)));
  print_joined(limits, out);
  text_append(out, ".");
}

static void print_test(Value test, Text *out) {
  Value null = field(test, "null");
  text_printf(out, "p = %s for ", number_format(number(test, "p"), RESULT_DIGITS).text);
  text_append(out, record_count(null) == 0 ? "the model as a whole" : "the null ");
  for (size_t i = 0; i < record_count(null); i++) {
    Value given = record_value(null, i);
    size_t at = record_find(field(test, "theta"), record_name(null, i));
    size_t length = at < record_count(field(test, "theta"))
                        ? value_length(record_value(field(test, "theta"), at))
                        : 1;
    text_printf(out, "%s%s %s ", i > 0 ? " and " : "", record_name(null, i),
                value_length(given) == length ? "=" : "in");
    print_inline(given, out);
  }
  text_printf(out, " (%s depth)", string(test, "depth"));
}

static void print_grid(Value grid, Text *out) {
  Shape cells = value_shape(field(grid, "cells"));
  Value intervals = field(grid, "intervals");
  print_confidence(grid, out);
  text_printf(out, " region: %zu of %s cells (%s depth)", cells.rows,
              number_text(pow(number(grid, "resolution"), (double)cells.columns)).text,
              string(grid, "depth"));
  for (size_t i = 0;
       i < value_shape(intervals).rows && field(intervals, "empty").array->data[i] == 0; i++) {
    const char *limits = value_string_at(field(intervals, "limited_by"), i);
    text_printf(out, "\n  %s in ", value_string_at(field(intervals, "name"), i));
    print_ends(field(intervals, "lower").array->data[i], field(intervals, "upper").array->data[i],
               out);
    if (*limits) text_printf(out, ", limited by %s", limits);
  }
}

void print_result(Value result, Text *out) {
  Role role = result.record->role;
  (role == ROLE_TEST       ? print_test
   : role == ROLE_INTERVAL ? print_interval
                           : print_grid)(result, out);
}

static void print_call(Value model, Text *out) {
  Value fields = model.object->children[0];
  Value arguments = field(fields, "arguments");
  text_printf(out, "%s(", string(fields, "name"));
  for (size_t i = 0; i < record_count(arguments); i++) {
    text_printf(out, "%s%s = ", i > 0 ? ", " : "", record_name(arguments, i));
    print_inline(record_value(arguments, i), out);
  }
  text_append(out, ")");
}

static void print_claims(const Model *model, Text *out) {
  text_printf(out, "\n  %zu seed column%s", model->seed_columns, text_plural(model->seed_columns));
  for (size_t i = 0; i < size_min(model->claims.count, MOST_CLAIMS_SHOWN); i++) {
    const Claim *claim = &model->claims.items[i];
    text_printf(out, "\n    %zu", claim->first_column + 1);
    if (claim->count > 1) text_printf(out, " to %zu", claim->first_column + claim->count);
    text_printf(out, ": standard %s, for `%s`", seed_law_name(claim->law), claim->family);
  }
  if (model->claims.count > MOST_CLAIMS_SHOWN) text_append(out, "\n    and more");
}

void print_model(Value model, Text *out) {
  text_append(out, "model ");
  print_call(model, out);
  for (size_t i = 0; i < model.model->theta.count; i++) {
    const Parameter *parameter = &model.model->theta.items[i];
    text_printf(out, parameter->integer ? "\n  param %s in %s:%s" : "\n  param %s in [%s, %s]",
                parameter->name, number_text(parameter->lower).text,
                number_text(parameter->upper).text);
  }
  for (size_t i = 0; i < model.model->releases.count; i++) {
    const Member *release = &model.model->releases.items[i];
    text_printf(out, "\n  release %s", release->name);
    if (release->shape.rank != RANK_NUMBER) text_printf(out, "[%zu]", shape_length(release->shape));
  }
  print_claims(model.model, out);
}

void print_fit(Value fit, Text *out) {
  Value fields = fit.object->children[0];
  text_append(out, "fit of ");
  print_call(field(fields, "model"), out);
  text_append(out, " to ");
  print_inline(field(fields, "observed"), out);
  text_printf(out, ", with %zu seed row%s", fit.fit->rows.count, text_plural(fit.fit->rows.count));
}
