// Each family's density, distribution and quantile functions, under R's names.
#include "interp/builtin.h"
#include "interp/numeric.h"

static const struct {
  Op op;
  const char *prefix, *first, *options, *meaning, *example;
} FORMS[] = {
    {OP_DENSITY, "d", "x", "log = false", "density or mass", "1"},
    {OP_DISTRIBUTION, "p", "q", "lower_tail = true, log_p = false", "distribution function", "1"},
    {OP_QUANTILE, "q", "p", "lower_tail = true, log_p = false", "quantile function", "0.9"},
};

static Value run_form(const Invocation *call) {
  size_t variant = (size_t)call->function->builtin->variant;
  Op op = FORMS[variant % COUNT_OF(FORMS)].op;
  Detail detail = {.family = (uint16_t)(variant / COUNT_OF(FORMS))};
  size_t count = 1 + family_get(detail.family)->parameter_count;
  const Value *values = arguments_numeric(call, count);
  bool lower_tail = true;
  if (!values || !argument_flag(call, call->count - 1, &detail.log) ||
      (op != OP_DENSITY && !argument_flag(call, count, &lower_tail)))
    return FAILED;
  detail.upper_tail = !lower_tail;
  return numeric_map(call->interp, op, values, count, detail);
}

bool builtins_for_distributions(Builtins *builtins, Arena *arena, Error *error) {
  for (size_t variant = 0; variant < family_count() * COUNT_OF(FORMS); variant++) {
    const Family *family = family_get(variant / COUNT_OF(FORMS));
    size_t form = variant % COUNT_OF(FORMS);
    Builtin builtin = {
        arena_printf(
            arena, error, "%s%s(%s, %s, %s)", FORMS[form].prefix, family->suffix, FORMS[form].first,
            family->r_parameters ? family->r_parameters : family->parameters, FORMS[form].options),
        run_form,
        arena_printf(arena, error, "The %s of %s.\nExample: %s%s(%s, %s)", FORMS[form].meaning,
                     family->title, FORMS[form].prefix, family->suffix, FORMS[form].example,
                     family->example),
        (int)variant};
    if (!LIST_PUSH(builtins, builtin, error)) return false;
  }
  return true;
}
