// Usage: hard MODELS RELEASES TRIALS [CASE [FIRST_SEED]]. For each case, simulates releases and
// checks the interval and the tests of each against a brute-force search of TRIALS points, under
// the Mahalanobis and the default depth. Prints each miss, and a table of counts.
#include <math.h>
#include <stdio.h>

#include "brute.h"
#include "interp/record.h"
#include "interp/session.h"
#include "interp/simulator.h"
#include "interp/theta.h"

static const double ALPHA = 0.05, ALLOWED_SHARE = 0.01;
static const char *const DEPTHS[] = {"mahalanobis", "auto"};

typedef struct Tally {
  size_t intervals, short_intervals, lost_truths, tests, low_tests, evaluations;
  double width;
} Tally;

// One release of one case, under one depth.
typedef struct Check {
  const char *name;
  long seed;
  size_t trials;
  Problem problem;
  Quantity quantity;
  Point truth;
  SearchOptions options;
  Search search;
  Reader reader;
  Arena arena;
  Error *error;
  Tally *tally;
} Check;

static void report(const Check *check, const char *what, double found, double reached,
                   const Point *theta) {
  printf("MISS %s, seed %ld, %s: %s %.7g, but %.7g is reached at", check->name, check->seed,
         check->options.depth.name, what, found, reached);
  for (size_t j = 0; j < check->problem.parameter_count; j++) printf(" %.7g", theta->at[j]);
  printf("\n");
}

// The p-value of the quantity's value at theta must be at least theta's own, up to 3% or one step.
static bool check_test(Check *check, const Point *theta) {
  double value = search_read(&check->search, &check->reader, theta);
  double step = 1 / (double)(check->problem.simulator.rows + 1);
  double reached = (double)(search_try(&check->search, theta).count + 1) * step;
  Constraint null = {check->quantity, value, value};
  TestResult result;
  if (!infer_test(&check->problem, &null, 1, &check->options, &check->arena, &result, check->error))
    return false;
  check->tally->tests++;
  if (result.p >= reached - fmax(1.5 * step, 0.03 * reached)) return true;
  check->tally->low_tests++;
  report(check, "p is", result.p, reached, theta);
  return true;
}

static void compare_ends(const Check *check, const Interval *interval, const Extreme extremes[2]) {
  double allowed = interval->empty ? 0 : ALLOWED_SHARE * (interval->upper - interval->lower);
  bool low = extremes[0].found && extremes[0].value < interval->lower - allowed;
  bool high = extremes[1].found && extremes[1].value > interval->upper + allowed;
  if (low)
    report(check, "the lower end is", interval->lower, extremes[0].value, &extremes[0].theta);
  if (high)
    report(check, "the upper end is", interval->upper, extremes[1].value, &extremes[1].theta);
  check->tally->short_intervals += low || high;
}

static void compare_truth(Check *check, const Interval *interval) {
  double truth = search_read(&check->search, &check->reader, &check->truth);
  if (!verdict_accepts(search_try(&check->search, &check->truth))) return;
  if (truth >= interval->lower && truth <= interval->upper) return;
  check->tally->lost_truths++;
  report(check, "the interval ends at", truth < interval->lower ? interval->lower : interval->upper,
         truth, &check->truth);
}

static bool check_interval(Check *check) {
  Interval interval;
  if (!infer_interval(&check->problem, &check->quantity, &check->options, &check->arena, &interval,
                      check->error))
    return false;
  check->tally->intervals++;
  check->tally->evaluations += interval.evaluations;
  Point hints[3] = {check->truth};
  if (!interval.empty) {
    check->tally->width += interval.upper - interval.lower;
    memcpy(hints[1].at, interval.theta_lower, check->search.size * sizeof(double));
    memcpy(hints[2].at, interval.theta_upper, check->search.size * sizeof(double));
  }
  Extreme extremes[2];
  brute_force(&check->search, &check->reader, hints, interval.empty ? 1 : 3, check->trials,
              extremes);
  compare_ends(check, &interval, extremes);
  compare_truth(check, &interval);
  return !check->search.failed && check_test(check, &check->truth) &&
         (!extremes[0].found || check_test(check, &extremes[check->seed % 2].theta));
}

static bool check_depth(Check *check, const char *depth, Tally *tally) {
  check->options = (SearchOptions){.depth = {.name = depth}, .alpha = ALPHA};
  check->tally = tally;
  const Control *control = check->problem.control;
  if (!reader_open(&check->reader, &check->quantity, control, check->error)) return false;
  bool ran = search_open(&check->search, &check->problem, &check->options.depth,
                         (Targets){&check->reader, 1}, control, check->error) &&
             search_set_level(&check->search, ALPHA, check->error) && check_interval(check);
  search_close(&check->search);
  reader_close(&check->reader);
  arena_free(&check->arena);
  return ran;
}

// Simulates a release, and fills in the check's problem, quantity and truth.
static bool observe(Session *session, Check *check) {
  char code[512];
  snprintf(code, sizeof code,
           "set_seed(%ld); truth = cases.%s.truth; name = cases.%s.name; m = cases.%s.family()\n"
           "fit = observe(m, simulate(m, truth), R = 199)",
           check->seed, check->name, check->name, check->name);
  if (!session_run(session, "<case>", code, strlen(code), false)) return false;
  Interp *interp = &session->main;
  const Fit *fit = session_lookup(session, "fit").fit;
  const double *truth =
      theta_read(&interp->heap, fit->model, session_lookup(session, "truth"), false);
  check->quantity = (Quantity){.name = session_lookup(session, "name").string->text};
  Selection selection;
  if (!truth || !simulator_problem(interp, fit, &check->problem) ||
      !theta_select(fit->model, check->quantity.name, true, &selection, check->error))
    return false;
  memcpy(check->truth.at, truth, check->problem.parameter_count * sizeof *truth);
  check->quantity.parameter = selection.member->offset + selection.first;
  return selection.is_parameter || simulator_quantity(interp, fit->model, selection.member->node,
                                                      selection.first, &check->quantity);
}

static void print_row(const char *name, const Tally tallies[2]) {
  printf("| %s | %zu", name, tallies[0].intervals);
  for (const Tally *tally = tallies; tally < tallies + 2; tally++)
    printf(" | %zu, %zu, %zu | %zu", tally->short_intervals, tally->lost_truths, tally->low_tests,
           tally->evaluations / size_max(tally->intervals, 1));
  printf(" | %.2f |\n", tallies[1].width / tallies[0].width);
  fflush(stdout);
}

// Adds the case's misses to the total.
static bool run_case(Session *session, Check *check, long first_seed, long releases,
                     size_t *misses) {
  Tally tallies[2] = {0};
  for (check->seed = first_seed; check->seed < first_seed + releases; check->seed++)
    if (!observe(session, check) || !check_depth(check, DEPTHS[0], &tallies[0]) ||
        !check_depth(check, DEPTHS[1], &tallies[1]))
      return false;
  print_row(check->name, tallies);
  for (int i = 0; i < 2; i++)
    *misses += tallies[i].short_intervals + tallies[i].lost_truths + tallies[i].low_tests;
  return true;
}

static bool run_cases(Session *session, int count, char **arguments, size_t *misses) {
  if (!session_run_file(session, arguments[1], false)) return false;
  Value cases = session_lookup(session, "cases");
  printf("| Case | Releases | Mahalanobis: misses | Evaluations | Default: misses | Evaluations | "
         "Width ratio |\n"
         "|---|---|---|---|---|---|---|\n");
  for (size_t i = 0; i < record_count(cases); i++) {
    Check check = {.name = record_name(cases, i),
                   .trials = strtoul(arguments[3], NULL, 10),
                   .error = &session->main.error};
    if (count > 4 && !strstr(check.name, arguments[4])) continue;
    long first_seed = count > 5 ? strtol(arguments[5], NULL, 10) : 1;
    Value fields = record_value(cases, i);
    long cost = (long)record_value(fields, record_find(fields, "cost")).number;
    if (!run_case(session, &check, first_seed, strtol(arguments[2], NULL, 10) / cost, misses))
      return error_note(check.error, "in %s, seed %ld", check.name, check.seed);
  }
  return true;
}

int main(int count, char **arguments) {
  Error error;
  Session *session = count >= 4 ? session_create(&(SessionOptions){.seeded = true}, &error) : NULL;
  if (!session) return 2;
  size_t misses = 0;
  bool ran = run_cases(session, count, arguments, &misses);
  if (ran)
    printf("Misses (short intervals, lost truths, low p-values): %zu\n", misses);
  else
    printf("error: %s\n%s\n", session->main.error.message, session->main.error.note);
  session_free(session);
  return !ran || misses > 0;
}
