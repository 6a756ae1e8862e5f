// Asking about values, and a script's dealings with its host.
#include <math.h>
#include <string.h>
#include <time.h>

#include "base/number.h"
#include "interp/builtin.h"
#include "interp/record.h"
#include "interp/session.h"

static bool has_fields(Value value) {
  return value.kind == VALUE_RECORD || value.kind == VALUE_TABLE;
}

static Value run_length(const Invocation *call) {
  Value x = argument(call, 0);
  if (has_fields(x)) return value_number((double)record_count(x));
  if (x.kind == VALUE_NONE) return value_number(0);
  if (value_is_numeric(x) || value_is_text(x)) return value_number((double)value_length(x));
  argument_reject(call, 0, "numbers, strings, a record or a table");
  return FAILED;
}

enum { ROWS, COLUMNS };

static Value run_extent(const Invocation *call) {
  Value x = argument(call, 0);
  if (!value_is_numeric(x) && x.kind != VALUE_TABLE) {
    argument_reject(call, 0, "a matrix or a table");
    return FAILED;
  }
  Shape shape = value_shape(x);
  return value_number(
      (double)(call->function->builtin->variant == ROWS ? shape.rows : shape.columns));
}

static Value run_names(const Invocation *call) {
  Value x = argument(call, 0);
  if (x.kind == VALUE_MODEL || x.kind == VALUE_FIT) x = x.object->children[0];
  if (!has_fields(x) && !argument_reject(call, 0, "a record or a table")) return FAILED;
  return value_strings(call->heap, x.record->names, record_count(x));
}

static Value run_is_kind(const Invocation *call) {
  return value_logical((int)argument(call, 0).kind == call->function->builtin->variant);
}

static Value run_is_rank(const Invocation *call) {
  Value x = argument(call, 0);
  return value_logical(value_is_numeric(x) &&
                       (int)value_shape(x).rank == call->function->builtin->variant);
}

static Value run_table(const Invocation *call) {
  if (!has_fields(argument(call, 0)) && !argument_reject(call, 0, "a record of columns"))
    return FAILED;
  return record_to_table(call->heap, argument(call, 0));
}

static Value run_call(const Invocation *call) {
  if (!argument_kind(call, 0, VALUE_FUNCTION, "a function") ||
      !argument_kind(call, 1, VALUE_RECORD, "a record"))
    return FAILED;
  Value record = argument(call, 1);
  Argument *arguments = heap_scratch(call->heap, record_count(record), sizeof *arguments);
  if (!arguments) return FAILED;
  for (size_t i = 0; i < record_count(record); i++)
    arguments[i] =
        (Argument){record_name(record, i), record_value(record, i), call->arguments[1].span};
  return interp_call(call->interp, argument(call, 0), arguments, record_count(record));
}

// Numbers separated by commas, in brackets or not; or none if the text is anything else.
static Value parse_numbers(Heap *heap, const char *text) {
  bool bracketed = text[0] == '[';
  size_t count = 1;
  for (const char *c = text; *c; c++) count += *c == ',';
  double *numbers = heap_scratch(heap, count, sizeof *numbers);
  if (!numbers) return FAILED;
  const char *at = text + bracketed;
  for (size_t i = 0; i < count; i++) {
    char *end = NULL;
    numbers[i] = number_parse(at, &end);
    if (end == at || (i + 1 < count ? *end != ',' : strcmp(end, bracketed ? "]" : "") != 0))
      return NONE;
    at = end + 1;
  }
  return value_numbers(heap, count > 1 || bracketed ? shape_vector(count) : shape_number(),
                       numbers);
}

// The default's type says how to read the text, so "007" can stay a string and "1o0" is an error.
static Value read_argument(const Invocation *call, const char *name, const char *text) {
  Value model = argument(call, 1);
  if (value_is_text(model)) return value_string(call->heap, text);
  if (strcmp(text, "true") == 0 || strcmp(text, "false") == 0) return value_logical(text[0] == 't');
  Value numbers = parse_numbers(call->heap, text);
  bool wants_one = model.kind == VALUE_NUMBER;
  if (failed(numbers) ||
      (value_is_numeric(numbers) && (!wants_one || numbers.kind == VALUE_NUMBER)))
    return numbers;
  if (!value_is_numeric(model)) return value_string(call->heap, text);
  return interp_fail(call->interp, "the command line gives `%s=%s`, but `%s` must be %s", name,
                     text, name,
                     model.logical ? "true or false"
                     : wants_one   ? "a number"
                                   : "numbers separated by commas");
}

static Value run_arg(const Invocation *call) {
  const char *name = NULL;
  if (!argument_string(call, 0, &name)) return FAILED;
  Session *session = call->interp->session;
  size_t length = strlen(name);
  const char *text = NULL;
  for (size_t i = 0; i < session->options.argument_count; i++) {
    const char *given = session->options.arguments[i];
    if (strncmp(given, name, length) != 0 || given[length] != '=') continue;
    text = given + length + 1;
#pragma omp atomic write
    session->arguments_read[i] = true;
  }
  if (text) return read_argument(call, name, text);
  if (argument_given(call, 1) || call->arguments[1].span.source) return argument(call, 1);
  error_set(call->error, "the script needs the argument `%s`", name);
  return interp_help(call->interp, "add `%s=VALUE` to the command line, or give `arg` a default",
                     name);
}

static Value run_set_seed(const Invocation *call) {
  double seed = 0;
  if (!builtin_outside_models(call) || !argument_number(call, 0, &seed)) return FAILED;
  if (seed != floor(seed) || seed < 0 || seed > 0x1p53) {
    argument_reject(call, 0, "a whole number from 0 to 2^53");
    return FAILED;
  }
  Interp *interp = call->interp;
  stream_start(&interp->stream, stream_key((uint64_t)seed));
  if (!interp->is_worker) {
    interp->session->options.seeded = true;
    interp->session->options.seed = (uint64_t)seed;
  }
  return NONE;
}

static Value run_clock(const Invocation *call) {
  if (!builtin_outside_models(call)) return FAILED;
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return value_number((double)now.tv_sec + 1e-9 * (double)now.tv_nsec);
}

const Builtin BUILTINS_CORE[] = {
    {"length(x)", run_length,
     "The number of elements, or of a record's fields or a table's columns.\nExample: length([5, "
     "6, 7])",
     0},
    {"nrow(x)", run_extent,
     "The number of rows of a matrix or table.\nExample: nrow([[1, 2, 3], [4, 5, 6]])", ROWS},
    {"ncol(x)", run_extent,
     "The number of columns of a matrix or table.\nExample: ncol([[1, 2, 3], [4, 5, 6]])", COLUMNS},
    {"names(x)", run_names,
     "The names of a record's fields or a table's columns.\nExample: names({mu: 0, sigma: 1})", 0},
    {"is_none(x)", run_is_kind,
     "Whether x is `none`, as an optional argument is when it is left out.\nExample: is_none(none)",
     VALUE_NONE},
    {"is_number(x)", run_is_rank, "Whether x is a single number.\nExample: is_number(3)",
     RANK_NUMBER},
    {"is_vector(x)", run_is_rank, "Whether x is a vector of numbers.\nExample: is_vector([1, 2])",
     RANK_VECTOR},
    {"is_matrix(x)", run_is_rank, "Whether x is a matrix.\nExample: is_matrix([[1, 2], [3, 4]])",
     RANK_MATRIX},
    {"is_string(x)", run_is_kind, "Whether x is a single string.\nExample: is_string(\"mu\")",
     VALUE_STRING},
    {"is_record(x)", run_is_kind, "Whether x is a record.\nExample: is_record({mu: 0})",
     VALUE_RECORD},
    {"is_table(x)", run_is_kind, "Whether x is a table.\nExample: is_table(table({x: 1:3}))",
     VALUE_TABLE},
    {"is_function(x)", run_is_kind, "Whether x can be called.\nExample: is_function(mean)",
     VALUE_FUNCTION},
    {"table(columns)", run_table,
     "A table whose columns are a record's fields. A single number or string fills its column.\n"
     "Example: table({n: [10, 20], group: \"a\"})",
     0},
    {"call(f, arguments)", run_call,
     "Calls f with a record's fields as its named arguments.\nExample: call(clamp, {x: 5, lower: "
     "0, upper: 3})",
     0},
    {"arg(name, default = none)", run_arg,
     "The value of `NAME=VALUE` on the command line, read as the default's type: a number, "
     "numbers\n"
     "separated by commas, true or false, or a string. Without a default, it must be there.\n"
     "Example: arg(\"n\", default = 50)",
     0},
    {"set_seed(seed)", run_set_seed,
     "Restarts the random stream, as `--seed` does.\nExample: set_seed(1)", 0},
    {"clock()", run_clock,
     "Seconds since some fixed moment, for timing.\nExample: started = clock()", 0},
    {0},
};
