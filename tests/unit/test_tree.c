// The planned and vectorised tree against plain evaluation, one row at a time.
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "random/sorted.h"
#include "random_tree.h"
#include "tree/plain.h"
#include "tree/summarise.h"

enum { MODELS = 150 };

static const Control SERIAL = {.threads = 1};
static const double INPUTS[RANDOM_TREE_INPUTS] = {0.7, 1.9, 1.1};

typedef struct Cloud {
  double *values;
  size_t stride;
} Cloud;

static Cloud run_planned(const Graph *graph, Outputs outputs, SeedRows rows, ProgramOptions options,
                         const Control *control) {
  Error error;
  Fault fault;
  Cloud cloud = {.stride = size_round_up(rows.count, 8)};
  cloud.values = memory_zeroed(cloud.stride * outputs.values->length, sizeof(double), &error);
  Program *program = program_create(graph, outputs, rows, options, control, &error);
  Runner *runner = program ? runner_create(program, control, &error) : NULL;
  // An earlier evaluation must leave no trace in a later one.
  if (!runner ||
      !runner_run(runner, (const double[]){1.5, 0.5, 2}, cloud.values, cloud.stride, &fault,
                  &error) ||
      !runner_run(runner, INPUTS, cloud.values, cloud.stride, &fault, &error))
    fail_msg("%s", error.message);
  runner_free(runner);
  program_free(program);
  return cloud;
}

static Cloud run_plain(const Graph *graph, const Node *root, SeedRows rows) {
  Error error;
  Plain plain;
  Cloud cloud = {memory_zeroed(rows.count * root->length, sizeof(double), &error), rows.count};
  assert_true(plain_start(&plain, graph, &root, 1, &SERIAL, &error));
  for (size_t row = 0; row < rows.count; row++) {
    assert_true(plain_run(&plain, INPUTS, &rows, row, &error));
    for (size_t j = 0; j < root->length; j++)
      cloud.values[j * rows.count + row] = plain.values[root->id][j];
  }
  plain_finish(&plain);
  return cloud;
}

// Frees `found`.
static void assert_clouds_agree(Cloud found, Cloud expected, size_t rows, size_t columns,
                                double tolerance, size_t model) {
  for (size_t j = 0; j < columns; j++)
    for (size_t i = 0; i < rows; i++) {
      double a = found.values[j * found.stride + i];
      double b = expected.values[j * expected.stride + i];
      if (!(fabs(a - b) <= tolerance * (1 + fabs(b))))
        fail_msg("model %zu, row %zu, output %zu: %.17g, not %.17g", model, i, j, a, b);
    }
  free(found.values);
}

static void planned_tree_agrees_with_plain_evaluation(void **state) {
  (void)state;
  static const size_t lengths[] = {1, 2, 3, 7, 10, 13, 27, 49};
  static const size_t row_counts[] = {1, 3, 13, 37, 99, 123, 8};
  for (size_t model = 0; model < MODELS; model++) {
    Error error;
    Graph verbatim = {.error = &error};
    Graph graph = {.error = &error};
    size_t length = lengths[model % COUNT_OF(lengths)];
    SeedRows rows = {.count = row_counts[model % COUNT_OF(row_counts)], .key = stream_key(model)};
    Outputs outputs = random_tree(&graph, model, length, false);
    Cloud expected = run_plain(&verbatim, random_tree(&verbatim, model, length, true).values, rows);
    for (int set = SET_BASELINE; set <= (int)program_best_set(); set++)
      for (size_t memory = 0; memory <= PROGRAM_SEED_MEMORY; memory += PROGRAM_SEED_MEMORY)
        assert_clouds_agree(run_planned(&graph, outputs, rows,
                                        (ProgramOptions){(InstructionSet)set, memory}, &SERIAL),
                            expected, rows.count, outputs.values->length, 1e-6, model);
    free(expected.values);
    graph_free(&graph);
    graph_free(&verbatim);
  }
}

static void bits_do_not_depend_on_threads_storage_or_wide_sets(void **state) {
  (void)state;
  InstructionSet best = program_best_set();
  for (size_t model = 0; model < MODELS / 10; model++) {
    Error error;
    Graph graph = {.error = &error};
    SeedRows rows = {.count = 301, .key = stream_key(model)};
    Outputs outputs = random_tree(&graph, model, 53, false);
    Cloud expected =
        run_planned(&graph, outputs, rows, (ProgramOptions){best, PROGRAM_SEED_MEMORY}, &SERIAL);
    ProgramOptions other = {best == SET_AVX512 ? SET_AVX2 : best, 0};
    assert_clouds_agree(run_planned(&graph, outputs, rows, other, &(Control){.threads = 3}),
                        expected, rows.count, outputs.values->length, 0, model);
    free(expected.values);
    graph_free(&graph);
  }
}

// Recovers the elements between two thresholds, by bisecting until one is left.
static size_t recover(const SortedSample *sample, double low, double high, double *out) {
  double below[SORTED_MAX_DEGREE + 1];
  double above[SORTED_MAX_DEGREE + 1];
  sorted_sample_sums_below(sample, low, below);
  sorted_sample_sums_below(sample, high, above);
  if (above[0] - below[0] <= 1) {
    if (above[0] > below[0]) *out = above[1] - below[1];
    return (size_t)(above[0] - below[0]);
  }
  size_t found = recover(sample, low, (low + high) / 2, out);
  return found + recover(sample, (low + high) / 2, high, out + found);
}

static const Node *piecewise_moments(Graph *graph, size_t size) {
  const Node *one = graph_number(graph, 1);
  const Node *z = graph_seed(graph, SEED_NORMAL, 0, size);
  const Node *x = graph_binary(graph, OP_SUBTRACT, graph_input(graph, 0, 1),
                               graph_binary(graph, OP_MULTIPLY, graph_input(graph, 1, 1), z));
  const Node *clamped =
      graph_ternary(graph, OP_CLAMP, x, graph_number(graph, -1), graph_number(graph, 2));
  const Node *size_of = graph_unary(graph, OP_ABS, graph_binary(graph, OP_SUBTRACT, clamped, one));
  const Node *high = graph_binary(graph, OP_GREATER, x, graph_input(graph, 2, 1));
  const Node *band = graph_binary(graph, OP_AND, high,
                                  graph_binary(graph, OP_LESS_EQUAL, z, graph_number(graph, -0.5)));
  const Node *moments[] = {
      graph_unary(graph, OP_SUM, clamped),
      graph_unary(graph, OP_VARIANCE, clamped),
      graph_unary(graph, OP_VARIANCE, graph_binary(graph, OP_MULTIPLY, size_of, x)),
      graph_unary(graph, OP_SUM, graph_binary(graph, OP_PMIN, size_of, graph_input(graph, 0, 1))),
      graph_unary(graph, OP_SUM,
                  graph_ternary(graph, OP_SELECT, band, graph_unary(graph, OP_SQUARE, x), clamped)),
      graph_apply(graph, OP_HISTOGRAM, (const Node *[]){x, graph_number(graph, -2), one}, 3, 20,
                  (Detail){0})};
  return graph_concat(graph, moments, COUNT_OF(moments));
}

static bool reads_power_sums(const Graph *graph) {
  bool found = false;
  for (size_t id = 0; id < graph->nodes.count; id++)
    found |= graph->nodes.items[id]->op == OP_POWER_SUMS;
  return found;
}

static void sorted_sums_agree_with_the_sample_behind_them(void **state) {
  (void)state;
  enum { SIZE = SUMMARISE_MIN_LENGTH + 5 };
  Error error;
  Graph graph = {.error = &error};
  Outputs outputs = {piecewise_moments(&graph, SIZE), NULL, false};
  Outputs summarised;
  assert_true(graph_summarise(&graph, outputs, &summarised));
  assert_true(reads_power_sums(&graph));
  SeedRows rows = {.count = 1, .key = stream_key(5)};
  SortedSample *sample = sorted_sample_create(stream_key_child(stream_key_child(rows.key, 0), 0),
                                              SEED_NORMAL, SIZE, 1, &error);
  double *seeds = memory_zeroed(SIZE, sizeof *seeds, &error);
  assert_int_equal(recover(sample, -10, 10, seeds), SIZE);
  Cloud expected = run_plain(&graph, outputs.values,
                             (SeedRows){.count = 1, .matrix = seeds, .column_stride = 1});
  ProgramOptions options = {program_best_set(), PROGRAM_SEED_MEMORY};
  assert_clouds_agree(run_planned(&graph, summarised, rows, options, &SERIAL), expected, 1,
                      outputs.values->length, 1e-9, 0);
  free(expected.values);
  free(seeds);
  sorted_sample_free(sample);
  graph_free(&graph);
}

static void a_draw_whose_order_matters_is_not_summarised(void **state) {
  (void)state;
  Error error;
  Graph graph = {.error = &error};
  const Node *z = graph_seed(&graph, SEED_NORMAL, 0, SUMMARISE_MIN_LENGTH);
  const Node *parts[] = {graph_unary(&graph, OP_SUM, z), graph_slice(&graph, z, 0, 1)};
  Outputs summarised;
  assert_true(
      graph_summarise(&graph, (Outputs){graph_concat(&graph, parts, 2), NULL, false}, &summarised));
  assert_false(reads_power_sums(&graph));
  graph_free(&graph);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(planned_tree_agrees_with_plain_evaluation),
      cmocka_unit_test(bits_do_not_depend_on_threads_storage_or_wide_sets),
      cmocka_unit_test(sorted_sums_agree_with_the_sample_behind_them),
      cmocka_unit_test(a_draw_whose_order_matters_is_not_summarised),
  };
  return cmocka_run_group_tests_name("tree", tests, NULL, NULL);
}
