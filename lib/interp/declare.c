// What a model's body declares as it runs: parameters, releases and seed columns.
#include <math.h>
#include <string.h>

#include "base/number.h"
#include "interp/eval.h"
#include "interp/model.h"
#include "interp/trace.h"

// The cost of inference grows with the square of each.
enum { MOST_PARAMETERS = 1000, MOST_RELEASES = 100000 };

const Member *members_find(const Members *members, const char *name) {
  for (size_t i = 0; i < members->count; i++)
    if (strcmp(members->items[i].name, name) == 0) return &members->items[i];
  return NULL;
}

// The model, if a declaration of this name can stand here.
static Model *declaring(Interp *interp, const char *keyword, const char *name) {
  const Trace *trace = interp->trace;
  Error *error = &interp->error;
  if (!trace || !trace->model || trace->model_depth != interp->frame.depth) {
    error_set(error, "`%s` belongs in the body of a model", keyword);
  } else if (trace->path) {
    error_set(error, "`%s` cannot stand under a condition that depends on parameters or draws",
              keyword);
    error_help(error, "put the condition inside: `release y = if c { a } else { b }`");
  } else if (members_find(strcmp(keyword, "param") == 0 ? &trace->model->parameters
                                                        : &trace->model->releases,
                          name)) {
    error_set(error, "this model already has a %s named `%s`",
              strcmp(keyword, "param") == 0 ? "parameter" : keyword, name);
  } else {
    return trace->model;
  }
  return NULL;
}

static const char *element_name(Model *model, const Member *member, size_t i, Error *error) {
  Arena *arena = &model->graph.arena;
  size_t columns = member->shape.columns;
  switch (member->shape.rank) {
  case RANK_NUMBER: return member->name;
  case RANK_VECTOR: return arena_printf(arena, error, "%s[%zu]", member->name, i + 1);
  default:
    return arena_printf(arena, error, "%s[%zu, %zu]", member->name, i / columns + 1,
                        i % columns + 1);
  }
}

static bool eval_length(Interp *interp, const Syntax *syntax, Shape *shape) {
  *shape = shape_number();
  if (!syntax) return true;
  Value length = eval(interp, syntax);
  if (failed(length)) return false;
  if (length.kind != VALUE_NUMBER || length.number != floor(length.number) || length.number < 1 ||
      length.number > MOST_PARAMETERS)
    return error_at(&interp->error, syntax->span,
                    "a parameter's length must be a known whole number from 1 to %d",
                    MOST_PARAMETERS);
  *shape = shape_vector((size_t)length.number);
  return true;
}

static Value eval_bound(Interp *interp, const Syntax *syntax, double unbounded, size_t length) {
  if (!syntax) return value_number(unbounded);
  Value bound = eval(interp, syntax);
  if (failed(bound) ||
      (value_is_plain(bound) && (value_length(bound) == 1 || value_length(bound) == length)))
    return bound;
  if (bound.kind == VALUE_SYMBOLIC) {
    error_at(&interp->error, syntax->span, "a bound cannot depend on parameters or draws");
    return interp_help(interp, "declare a share in [0, 1], and scale it");
  }
  error_at(&interp->error, syntax->span, "a bound must be a number%s, but this is %s",
           length > 1 ? ", or one per element" : "", value_describe(bound).text);
  return FAILED;
}

static bool check_bounds(const Parameter *parameter, Error *error) {
  double lower = parameter->lower;
  double upper = parameter->upper;
  if (!(lower <= upper) || lower == INFINITY || upper == -INFINITY)
    return error_set(error,
                     "no value of `%s` lies between its lower bound %s and its upper bound %s",
                     parameter->name, number_text(lower).text, number_text(upper).text);
  if (parameter->integer && (lower != floor(lower) || upper != floor(upper)))
    return error_set(error, "`%s` is an integer, so its bounds must be whole numbers",
                     parameter->name);
  return true;
}

Value model_declare_parameter(Interp *interp, const Syntax *declaration) {
  Error *error = &interp->error;
  Member member = {.name = declaration->param.name->name, .span = declaration->span};
  Model *model = declaring(interp, "param", member.name);
  if (!model || !eval_length(interp, declaration->param.length, &member.shape)) return FAILED;
  size_t length = shape_length(member.shape);
  Value lower = eval_bound(interp, declaration->param.lower, -INFINITY, length);
  Value upper =
      failed(lower) ? FAILED : eval_bound(interp, declaration->param.upper, INFINITY, length);
  if (failed(upper)) return FAILED;
  member.offset = model->theta.count;
  if (member.offset + length > MOST_PARAMETERS)
    return interp_fail(interp, "the model is past the limit of %d parameters", MOST_PARAMETERS);
  for (size_t i = 0; i < length; i++) {
    Parameter parameter = {
        element_name(model, &member, i, error), value_data(&lower)[value_length(lower) > 1 ? i : 0],
        value_data(&upper)[value_length(upper) > 1 ? i : 0], declaration->param.integer};
    if (!parameter.name || !check_bounds(&parameter, error) ||
        !LIST_PUSH(&model->theta, parameter, error))
      return FAILED;
  }
  eval_stand_at(interp, declaration->span);
  member.node = graph_input(&model->graph, member.offset, length);
  return LIST_PUSH(&model->parameters, member, error) &&
                 scope_bind(interp, declaration->param.name,
                            trace_value(interp, member.node, member.shape))
             ? NONE
             : FAILED;
}

Value model_declare_release(Interp *interp, const Syntax *declaration) {
  Error *error = &interp->error;
  const Symbol *name = declaration->assign.target->name;
  Model *model = declaring(interp, "release", name->name);
  Value value = model ? eval(interp, declaration->assign.value) : FAILED;
  if (failed(value)) return FAILED;
  Span span = declaration->assign.value->span;
  if (!value_is_numeric(value) || value_length(value) == 0) {
    error_at(error, span, "a release must hold numbers, but this is %s",
             value_describe(value).text);
    return FAILED;
  }
  eval_stand_at(interp, span);
  Member member = {name->name, value_shape(value), model->release_names.count,
                   trace_node(interp, value), span};
  if (member.offset + value_length(value) > MOST_RELEASES) {
    error_at(error, span, "the model is past the limit of %d released numbers", MOST_RELEASES);
    return interp_help(interp, "release summaries of the data, not the data");
  }
  for (size_t i = 0; i < value_length(value); i++) {
    const char *element = element_name(model, &member, i, error);
    if (!element || !LIST_PUSH(&model->release_names, element, error)) return FAILED;
  }
  return member.node && LIST_PUSH(&model->releases, member, error) &&
                 scope_bind(interp, name, value)
             ? NONE
             : FAILED;
}

const Node *model_claim(Interp *interp, SeedLaw law, const char *family, size_t count) {
  Model *model = interp->trace->model;
  Claim claim = {law, family, model->seed_columns, count};
  size_t earlier = model->claims.count;
  if (earlier > 0 && model->claims.items[earlier - 1].family == family)
    model->claims.items[earlier - 1].count += count;
  else if (count > 0 && !LIST_PUSH(&model->claims, claim, &interp->error))
    return NULL;
  model->seed_columns += count;
  return graph_seed(&model->graph, law, claim.first_column, count);
}
