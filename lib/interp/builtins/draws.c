// Draws. In a script they come from the random stream; in a model, from seed columns.
#include <float.h>
#include <math.h>
#include <stdio.h>

#include "interp/builtin.h"
#include "interp/model.h"
#include "interp/numeric.h"
#include "interp/trace.h"
#include "tree/summarise.h"

// Long runs of draws are made in pieces, so that an interrupt is seen between them.
enum { PIECE_LENGTH = 1 << 16 };

typedef struct Draw {
  Interp *interp;
  FamilyId id;
  const Family *family;
  Value parameters[FAMILY_MAX_PARAMETERS];
  Shape shape;
} Draw;

// ---- Draws as functions of standard variates ---------------------------------------------------

static Value sample(Interp *interp, const Family *family, const double *parameters, Shape shape) {
  Value result = shape.rank == RANK_NUMBER ? value_number(0) : value_array(&interp->heap, shape);
  for (size_t done = 0; !failed(result) && done < shape_length(shape); done += PIECE_LENGTH) {
    if (!control_continue(&interp->control, &interp->error)) return FAILED;
    family->sample(&interp->stream, parameters, (double *)value_data(&result) + done,
                   size_min(PIECE_LENGTH, shape_length(shape) - done));
  }
  return result;
}

static Value standard_variates(const Draw *draw, SeedLaw law) {
  static const FamilyId families[] = {[SEED_UNIFORM] = FAMILY_UNIFORM,
                                      [SEED_NORMAL] = FAMILY_NORMAL,
                                      [SEED_LAPLACE] = FAMILY_LAPLACE,
                                      [SEED_EXPONENTIAL] = FAMILY_EXPONENTIAL};
  Interp *interp = draw->interp;
  if (interp->trace)
    return trace_value(interp,
                       model_claim(interp, law, draw->family->name, shape_length(draw->shape)),
                       draw->shape);
  return sample(interp, family_get(families[law]), (const double[]){law == SEED_EXPONENTIAL, 1},
                draw->shape);
}

static Value required(const Draw *draw, Value x, Value holds) {
  char message[ERROR_TEXT_SIZE];
  snprintf(message, sizeof message, "`%s` needs %s, but got {}", draw->family->name,
           draw->family->requirement);
  return numeric_require(draw->interp, x, holds, message);
}

// In a script the parameters have been checked already.
static Value within(const Draw *draw, Value x, double lower, double upper) {
  Interp *interp = draw->interp;
  if (!interp->trace) return x;
  Value inside = numeric_map(
      interp, OP_CLAMP, (Value[]){x, value_number(lower), value_number(upper)}, 3, (Detail){0});
  return required(draw, x, numeric_binary(interp, OP_EQUAL, x, inside));
}

static Value located(const Draw *draw, SeedLaw law, Value scale) {
  Interp *interp = draw->interp;
  Value spread = numeric_binary(interp, OP_MULTIPLY, within(draw, scale, 0, DBL_MAX),
                                standard_variates(draw, law));
  return numeric_binary(interp, OP_ADD, draw->parameters[0], spread);
}

// A location or a rate is taken out of the quantile, which then varies with less, or with nothing.
static Value through_quantile(const Draw *draw) {
  Interp *interp = draw->interp;
  size_t count = draw->family->parameter_count;
  Value arguments[OP_MAX_ELEMENTWISE_ARGUMENTS] = {standard_variates(draw, SEED_UNIFORM)};
  for (size_t i = 0; i < count; i++) arguments[1 + i] = draw->parameters[i];
  if (draw->family->shifts) arguments[1] = value_number(0);
  if (draw->id == FAMILY_GAMMA) arguments[2] = value_number(1);
  Value x = numeric_map(interp, OP_DRAW, arguments, 1 + count, (Detail){.family = draw->id});
  if (draw->id == FAMILY_GAMMA)
    return numeric_binary(interp, OP_DIVIDE, x,
                          within(draw, draw->parameters[1], DBL_TRUE_MIN, INFINITY));
  if (!draw->family->shifts) return x;
  Value location = draw->parameters[0];
  if (draw->family->discrete)
    location = required(
        draw, location,
        numeric_binary(interp, OP_EQUAL, location, numeric_unary(interp, OP_FLOOR, location)));
  return numeric_binary(interp, OP_ADD, location, x);
}

// The quantiles of the column's uniforms under a fixed law, which a fit computes only once.
static Value fixed_quantiles(const Draw *draw, FamilyId id, double first, double second) {
  Value arguments[] = {standard_variates(draw, SEED_UNIFORM), value_number(first),
                       value_number(second)};
  return numeric_map(draw->interp, OP_DRAW, arguments, 1 + family_get(id)->parameter_count,
                     (Detail){.family = id});
}

// exp(meanlog + sdlog * Z), for a standard normal Z.
static Value lognormal_in_closed_form(const Draw *draw) {
  Interp *interp = draw->interp;
  Value spread = numeric_binary(interp, OP_MULTIPLY, within(draw, draw->parameters[1], 0, DBL_MAX),
                                fixed_quantiles(draw, FAMILY_NORMAL, 0, 1));
  Value centre = within(draw, draw->parameters[0], -DBL_MAX, DBL_MAX);
  return numeric_unary(interp, OP_EXP, numeric_binary(interp, OP_ADD, centre, spread));
}

// scale * exp(log(E) / shape), for a standard exponential E.
static Value weibull_in_closed_form(const Draw *draw) {
  Interp *interp = draw->interp;
  Value power = numeric_binary(interp, OP_DIVIDE, value_number(1),
                               within(draw, draw->parameters[0], DBL_MIN, DBL_MAX));
  Value logs = numeric_unary(interp, OP_LOG, fixed_quantiles(draw, FAMILY_EXPONENTIAL, 1, 0));
  return numeric_binary(
      interp, OP_MULTIPLY, within(draw, draw->parameters[1], DBL_TRUE_MIN, DBL_MAX),
      numeric_unary(interp, OP_EXP, numeric_binary(interp, OP_MULTIPLY, power, logs)));
}

// A huge sample of one law stays a plain quantile, whose counts and histograms can be summarised.
static bool may_be_summarised(const Draw *draw) {
  return shape_length(draw->shape) >= SUMMARISE_MIN_LENGTH &&
         value_length(draw->parameters[0]) == 1 && value_length(draw->parameters[1]) == 1;
}

static Value from_standard_variates(const Draw *draw) {
  Interp *interp = draw->interp;
  Value first = draw->parameters[0];
  Value one = value_number(1);
  switch (draw->id) {
  case FAMILY_NORMAL: return located(draw, SEED_NORMAL, draw->parameters[1]);
  case FAMILY_LAPLACE: return located(draw, SEED_LAPLACE, draw->parameters[1]);
  case FAMILY_UNIFORM:
    return located(draw, SEED_UNIFORM,
                   numeric_binary(interp, OP_SUBTRACT, draw->parameters[1], first));
  case FAMILY_EXPONENTIAL:
    return numeric_binary(
        interp, OP_MULTIPLY, standard_variates(draw, SEED_EXPONENTIAL),
        numeric_binary(interp, OP_DIVIDE, one, within(draw, first, DBL_TRUE_MIN, INFINITY)));
  case FAMILY_BERNOULLI:
    return numeric_binary(interp, OP_GREATER, standard_variates(draw, SEED_UNIFORM),
                          numeric_binary(interp, OP_SUBTRACT, one, within(draw, first, 0, 1)));
  case FAMILY_LOGNORMAL:
    return may_be_summarised(draw) ? through_quantile(draw) : lognormal_in_closed_form(draw);
  case FAMILY_WEIBULL:
    return may_be_summarised(draw) ? through_quantile(draw) : weibull_in_closed_form(draw);
  default: return through_quantile(draw);
  }
}

// ---- Arguments ---------------------------------------------------------------------------------

static void parameters_at(const Draw *draw, size_t i, double *parameters) {
  for (size_t k = 0; k < draw->family->parameter_count; k++) {
    const Value *value = &draw->parameters[k];
    parameters[k] = operand_at(&(Operand){value_data(value), value_length(*value)}, i);
  }
}

static Value sample_each(const Draw *draw) {
  Interp *interp = draw->interp;
  Value result = value_array(&interp->heap, draw->shape);
  for (size_t i = 0; !failed(result) && i < shape_length(draw->shape); i++) {
    double parameters[FAMILY_MAX_PARAMETERS];
    if (!control_continue(&interp->control, &interp->error)) return FAILED;
    parameters_at(draw, i, parameters);
    draw->family->sample(&interp->stream, parameters, &result.array->data[i], 1);
  }
  return result;
}

// `laws` is how many sets of parameters there are.
static Value make_draw(const Draw *draw, size_t laws) {
  Interp *interp = draw->interp;
  bool known = true;
  for (size_t k = 0; k < draw->family->parameter_count; k++)
    known &= value_is_plain(draw->parameters[k]);
  double parameters[FAMILY_MAX_PARAMETERS];
  for (size_t i = 0; known && i < laws; i++) {
    parameters_at(draw, i, parameters);
    if (!draw->family->valid(parameters) &&
        !op_reject_parameters(draw->family, parameters, &interp->error))
      return FAILED;
  }
  if (!interp->trace && laws == 1) return sample(interp, draw->family, parameters, draw->shape);
  return interp->trace || draw->id <= FAMILY_BERNOULLI ? from_standard_variates(draw)
                                                       : sample_each(draw);
}

static bool apply_size(const Invocation *call, size_t i, Shape *shape) {
  size_t size = 0;
  if (!argument_count(call, i, 0, &size)) return false;
  if (shape_length(*shape) != 1 && shape_length(*shape) != size) {
    error_set(call->error, "`size` is %zu, but the other arguments of `%s` have %zu elements", size,
              builtin_name(call), shape_length(*shape));
    return argument_blame(call, i);
  }
  if (shape->rank != RANK_MATRIX || shape_length(*shape) != size) *shape = shape_vector(size);
  return true;
}

static Value run_draw(const Invocation *call) {
  Interp *interp = call->interp;
  FamilyId id = (FamilyId)call->function->builtin->variant;
  Draw draw = {.interp = interp, .id = id, .family = family_get(id)};
  size_t count = draw.family->parameter_count;
  if (interp->trace && interp->trace->draw_ban) {
    error_set(call->error, "cannot draw %s", interp->trace->draw_ban);
    return interp->trace->model
               ? interp_help(interp,
                             "the number of draws must be fixed: make the most that can be needed "
                             "beforehand, and mask with `(1:most) <= n`")
               : FAILED;
  }
  for (size_t k = 0; k < count; k++) {
    if (!argument_numeric(call, k)) return FAILED;
    draw.parameters[k] = argument(call, k);
    draw.parameters[k].fresh = false;
  }
  if (!numeric_common_shape(draw.parameters, count, &draw.shape, call->error)) return FAILED;
  size_t laws = shape_length(draw.shape);
  if (argument_given(call, count) && !apply_size(call, count, &draw.shape)) return FAILED;
  Value result = make_draw(&draw, laws);
  result.logical = false;
  result.fresh = shape_length(draw.shape) == 1;
  return result;
}

bool builtins_for_draws(Builtins *builtins, Arena *arena, Error *error) {
  for (size_t id = 0; id < family_count(); id++) {
    const Family *family = family_get(id);
    Builtin builtin = {
        arena_printf(arena, error, "%s(%s, size = none)", family->name, family->parameters),
        run_draw,
        arena_printf(arena, error,
                     "Draws from %s, which needs %s.\nVector arguments give one independent draw "
                     "per element.\n"
                     "Example: %s(%s, size = 3)",
                     family->title, family->requirement, family->name, family->example),
        (int)id};
    if (!LIST_PUSH(builtins, builtin, error)) return false;
  }
  return true;
}
