// Calling a model family: its body runs once, on symbolic values, and the tree is then frozen.
#include "interp/model.h"

#include "base/number.h"
#include "interp/eval.h"
#include "interp/record.h"
#include "interp/trace.h"
#include "tree/summarise.h"

enum { CHILD_FIELDS, CHILD_UNITS, CHILD_COUNT };

static void finalize_model(Object *object) {
  Model *model = (Model *)object;
  graph_free(&model->graph);
  free(model->parameters.items);
  free(model->releases.items);
  free(model->variables.items);
  free(model->theta.items);
  free(model->release_names.items);
  free(model->claims.items);
}

Value members_to_record(Heap *heap, const Members *members, const double *values, size_t stride) {
  Field *fields = heap_scratch(heap, members->count, sizeof *fields);
  if (!fields) return FAILED;
  for (size_t i = 0; i < members->count; i++) {
    const Member *member = &members->items[i];
    Value value =
        member->shape.rank == RANK_NUMBER ? value_number(0) : value_array(heap, member->shape);
    for (size_t k = 0; !failed(value) && k < shape_length(member->shape); k++)
      ((double *)value_data(&value))[k] = values[(member->offset + k) * stride];
    fields[i] = (Field){member->name, value};
  }
  return record_new(heap, fields, members->count);
}

void model_write_theta(const Model *model, const double *theta, Text *out) {
  for (size_t i = 0; i < model->theta.count; i++)
    text_printf(out, "%s%s = %s", i > 0 ? ", " : "", model->theta.items[i].name,
                number_text(theta[i]).text);
}

static Value arguments_record(Interp *interp, const Items *parameters) {
  Field *fields = heap_scratch(&interp->heap, parameters->count, sizeof *fields);
  if (!fields) return FAILED;
  for (size_t i = 0; i < parameters->count; i++)
    fields[i] = (Field){parameters->items[i].name->name,
                        scope_own(interp, parameters->items[i].name)->value};
  return record_new(&interp->heap, fields, parameters->count);
}

static bool keep_variables(Interp *interp, Model *model) {
  for (size_t i = interp->frame.first_local; i < interp->locals.count; i++) {
    const Binding *variable = &interp->locals.items[i];
    if (variable->value.kind != VALUE_SYMBOLIC && variable->value.kind != VALUE_NUMBER) continue;
    Member member = {variable->name->name,
                     value_shape(variable->value),
                     0,
                     trace_node(interp, variable->value),
                     {0}};
    if (!member.node || !LIST_PUSH(&model->variables, member, &interp->error)) return false;
  }
  return true;
}

static const Node *all_releases(Interp *interp, Model *model) {
  const Node **parts = heap_scratch(&interp->heap, model->releases.count, sizeof *parts);
  if (!parts) return NULL;
  for (size_t i = 0; i < model->releases.count; i++) parts[i] = model->releases.items[i].node;
  return graph_concat(&model->graph, parts, model->releases.count);
}

static void mark_inputs(const Node *input, const Node *reader, bool *used) {
  bool in_part = reader && reader->op == OP_SLICE;
  size_t first = input->detail.offset + (in_part ? reader->detail.offset : 0);
  for (size_t i = 0; input->op == OP_INPUT && i < (in_part ? reader : input)->length; i++)
    used[first + i] = true;
}

// No data can speak about a parameter that no release depends on, so it is surely a slip.
static bool check_parameters_matter(Interp *interp, const Model *model) {
  const Graph *graph = &model->graph;
  bool *needed =
      heap_scratch(&interp->heap, graph->nodes.count + model->theta.count, sizeof *needed);
  if (!needed) return false;
  bool *used = needed + graph->nodes.count;
  needed[model->outputs.values->id] = true;
  graph_mark_needed(graph, needed, NULL);
  mark_inputs(model->outputs.values, NULL, used);
  for (size_t id = 0; id < graph->nodes.count; id++)
    for (size_t k = 0; needed[id] && k < graph->nodes.items[id]->argument_count; k++)
      mark_inputs(graph->nodes.items[id]->arguments[k], graph->nodes.items[id], used);
  for (size_t k = 0; k < model->parameters.count; k++) {
    const Member *member = &model->parameters.items[k];
    for (size_t i = member->offset; i < member->offset + shape_length(member->shape); i++) {
      if (used[i]) continue;
      error_at(&interp->error, member->span, "no release depends on the parameter `%s`",
               model->theta.items[i].name);
      return error_help(&interp->error, "use it, or remove it");
    }
  }
  return true;
}

static bool freeze(Interp *interp, Model *model, const FunctionSyntax *syntax) {
  if (model->releases.count == 0) {
    error_at(&interp->error, syntax->signature, "the model `%s` releases nothing",
             syntax->name->name);
    return error_help(&interp->error, "publish a number with `release name = expression`");
  }
  model->outputs = (Outputs){all_releases(interp, model), interp->trace->guard, false};
  return model->outputs.values && keep_variables(interp, model) &&
         check_parameters_matter(interp, model) &&
         graph_summarise(&model->graph, model->outputs, &model->summarised) &&
         heap_charge(&interp->heap, &model->object, model->graph.arena.held);
}

static Value parameters_table(Heap *heap, const Model *model) {
  size_t count = model->theta.count;
  const char **names = heap_scratch(heap, count, sizeof *names);
  double *numbers = heap_scratch(heap, 3 * count, sizeof *numbers);
  if (!names || !numbers) return FAILED;
  for (size_t i = 0; i < count; i++) {
    const Parameter *parameter = &model->theta.items[i];
    names[i] = parameter->name;
    numbers[i] = parameter->lower;
    numbers[count + i] = parameter->upper;
    numbers[2 * count + i] = parameter->integer;
  }
  const Column columns[] = {{"name", NULL, names, false},
                            {"lower", numbers, NULL, false},
                            {"upper", numbers + count, NULL, false},
                            {"integer", numbers + 2 * count, NULL, true}};
  return table_to_value(heap, &(Table){columns, COUNT_OF(columns), count});
}

static bool attach_fields(Heap *heap, Value value, const char *name, Value arguments) {
  const Model *model = value.model;
  const Field fields[] = {
      {"name", value_string(heap, name)},
      {"arguments", arguments},
      {"parameters", parameters_table(heap, model)},
      {"releases", value_strings(heap, model->release_names.items, model->release_names.count)},
      {"seed_columns", value_number((double)model->seed_columns)}};
  return heap_adopt(heap, value, CHILD_FIELDS, record_new(heap, fields, COUNT_OF(fields)));
}

// The tree's spans point into these source texts.
static bool attach_units(Heap *heap, Value model, const Trace *trace) {
  Value units = value_list(heap, trace->units.count);
  for (size_t i = 0; !failed(units) && i < trace->units.count; i++)
    heap_adopt(heap, units, i, trace->units.items[i]);
  return heap_adopt(heap, model, CHILD_UNITS, units);
}

Value model_trace(Interp *interp, Value family) {
  Heap *heap = &interp->heap;
  const FunctionSyntax *syntax = family.function->syntax;
  if (interp->trace) {
    error_set(&interp->error,
              "a model cannot be built inside a model, a depth or a function to minimize");
    return interp_help(interp, "to share code between models, put it in a function");
  }
  Value arguments = arguments_record(interp, &syntax->parameters);
  Value value = failed(arguments)
                    ? FAILED
                    : heap_new(heap, VALUE_MODEL, sizeof(Model), sizeof(Model), CHILD_COUNT);
  if (failed(value)) return FAILED;
  value.object->finalize = finalize_model;
  Span site = interp->frame.site;
  Trace trace;
  trace_start(interp, &trace, &value.model->graph);
  trace.model = value.model;
  trace.model_depth = interp->frame.depth;
  bool ok = trace_note_unit(interp, interp->frame.unit) &&
            (!site.source || trace_note_unit(interp, unit_of(site.source))) &&
            !failed(eval(interp, syntax->body)) && freeze(interp, value.model, syntax) &&
            attach_units(heap, value, &trace);
  trace_finish(interp);
  return ok && attach_fields(heap, value, syntax->name->name, arguments) ? value : FAILED;
}
