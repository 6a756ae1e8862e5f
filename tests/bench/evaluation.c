// Usage: evaluation MODEL. Times one evaluation of a model in models.repro, by the steps that a
// search takes and by the loop in fused.c, after checking that the two agree.
#include <stdio.h>
#include <string.h>

#include "fused.h"
#include "infer/depth.h"
#include "infer/lanes.h"
#include "interp/model.h"
#include "interp/session.h"
#include "study/timing.h"

enum { ROUNDS = 200, CALLS = 50, NEEDED = 10 };

static const double AGREEMENT = 1e-9;

typedef struct Contest {
  _Alignas(MEMORY_ALIGNMENT) double samples[FUSED_MOST_RELEASES][FUSED_ROWS];
  const FusedModel *fused;
  double *seeds;
  int count;
  double observed[FUSED_MOST_RELEASES];
  Point theta;
  Runner *runner;
  Cloud cloud;
  Ranker ranker;
  Ranking ranking;
  Error error;
} Contest;

static bool run_fused(Contest *contest) {
  contest->count = contest->fused->evaluate(contest->seeds, contest->theta.at, contest->observed,
                                            contest->samples);
  return true;
}

static bool run_depth(Contest *contest) {
  cloud_standardise(&contest->cloud, contest->observed);
  return ranker_rank(&contest->ranker, &contest->theta, &contest->cloud, NEEDED, &contest->ranking,
                     &contest->error);
}

static bool run_repro(Contest *contest) {
  Fault fault;
  return runner_run(contest->runner, contest->theta.at, contest->cloud.values,
                    contest->cloud.stride, &fault, &contest->error) &&
         run_depth(contest);
}

static void copy_seeds(const Fit *fit, double *tiles) {
  for (size_t c = 0; c < fit->model->claims.count; c++) {
    Claim claim = fit->model->claims.items[c];
    for (size_t column = claim.first_column; column < claim.first_column + claim.count; column++) {
      for (size_t row = 0; row < FUSED_ROWS; row += CLOUD_ROW_STEP) {
        size_t tile = row / FUSED_TILE * fit->model->seed_columns + column;
        seed_rows_read(&fit->rows, claim.law, (SeedBlock){row, CLOUD_ROW_STEP, column, 1},
                       tiles + tile * FUSED_TILE + row % FUSED_TILE);
      }
    }
  }
}

static bool prepare(Contest *contest, Session *session, Arena *arena) {
  static const Depth MAHALANOBIS = {.name = "mahalanobis"};
  const FusedModel *fused = contest->fused;
  char code[200];
  snprintf(code, sizeof code, "import \"models.repro\"; fit = observe(%s(), 1:%zu, R = %d)",
           fused->name, fused->releases, FUSED_ROWS);
  if (!session_run(session, "<code>", code, strlen(code), false)) {
    contest->error = session->main.error;
    return false;
  }
  const Fit *fit = session_lookup(session, "fit").fit;
  const Control *control = &session->main.control;
  Error *error = &contest->error;
  Problem problem = {.release_count = fused->releases, .simulator.rows = FUSED_ROWS};
  memcpy(contest->theta.at, fused->theta, sizeof fused->theta);
  contest->seeds = memory_aligned(FUSED_ROWS * fit->model->seed_columns, sizeof(double), error);
  contest->runner = runner_create(fit->program, control, error);
  if (!contest->seeds || !contest->runner) return false;
  copy_seeds(fit, contest->seeds);
  return cloud_create(&contest->cloud, fused->releases, FUSED_ROWS, arena, error) &&
         ranker_open(&contest->ranker, &problem, &MAHALANOBIS, (Targets){0}, control, arena,
                     error) &&
         (contest->ranking.scores = lanes_array(arena, contest->cloud.stride, error));
}

// The observed release is put between two samples, so that its rank is not an extreme one.
static bool check_agreement(Contest *contest) {
  run_fused(contest);
  for (size_t j = 0; j < contest->fused->releases; j++)
    contest->observed[j] = (contest->samples[j][0] + contest->samples[j][1]) / 2;
  if (!run_fused(contest) || !run_repro(contest)) return false;
  for (size_t j = 0; j < contest->fused->releases; j++)
    for (size_t i = 0; i < FUSED_ROWS; i++)
      if (!(fabs(contest->samples[j][i] - contest->cloud.values[j * contest->cloud.stride + i]) <
            AGREEMENT))
        return error_set(&contest->error, "release %zu differs in row %zu", j + 1, i + 1);
  return (size_t)contest->count == contest->ranking.count ||
         error_set(&contest->error, "the ranks differ");
}

// The rivals take turns, so that a busy spell of the machine slows all of them.
static void race(Contest *contest) {
  bool (*const rivals[])(Contest *) = {run_fused, run_repro, run_depth};
  double best[] = {INFINITY, INFINITY, INFINITY};
  for (int round = 0; round < ROUNDS; round++) {
    for (size_t r = 0; r < COUNT_OF(rivals); r++) {
      rivals[r](contest);
      double start = timing_now(CLOCK_MONOTONIC);
      for (int call = 0; call < CALLS; call++) rivals[r](contest);
      best[r] = fmin(best[r], (timing_now(CLOCK_MONOTONIC) - start) / CALLS);
    }
  }
  printf("{\"fused\": %g, \"repro\": %g, \"depth\": %g}\n", best[0], best[1], best[2]);
}

int main(int count, char **words) {
  Contest contest = {.fused = FUSED_MODELS};
  while (count == 2 && contest.fused->name && strcmp(contest.fused->name, words[1]) != 0)
    contest.fused++;
  if (count != 2 || !contest.fused->name) return 2;
  Arena arena = {0};
  Session *session = session_create(&(SessionOptions){.seeded = true}, &contest.error);
  bool ok = session && prepare(&contest, session, &arena) && check_agreement(&contest);
  if (ok)
    race(&contest);
  else
    fprintf(stderr, "%s\n", contest.error.message);
  ranker_close(&contest.ranker);
  if (contest.runner) runner_free(contest.runner);
  free(contest.seeds);
  arena_free(&arena);
  if (session) session_free(session);
  return !ok;
}
