// The protocol between ranks, with threads for ranks and a list for the network.
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/memory.h"
#include "toy_study.h"

enum { RANKS = 5 };

typedef struct Letter {
  int from, to, tag; // `to` is -1 once it is taken
  Text bytes;
} Letter;

typedef struct Rank {
  struct Job *job;
  Cluster cluster;
  Toy toy;
  bool succeeded;
} Rank;

typedef struct Job {
  pthread_mutex_t lock;
  LIST(Letter) letters;
  Rank ranks[RANKS];
} Job;

static void post(void *context, int to, int tag, const char *bytes, size_t length) {
  Rank *rank = context;
  Letter letter = {rank->cluster.transport.rank, to, tag, {0}};
  text_append_bytes(&letter.bytes, bytes, length);
  Error error;
  pthread_mutex_lock(&rank->job->lock);
  if (!LIST_PUSH(&rank->job->letters, letter, &error)) abort();
  pthread_mutex_unlock(&rank->job->lock);
}

static Letter *first_letter(const Rank *rank, int tag) {
  for (size_t i = 0; i < rank->job->letters.count; i++) {
    Letter *letter = &rank->job->letters.items[i];
    if (letter->to == rank->cluster.transport.rank && letter->tag == tag) return letter;
  }
  return NULL;
}

static bool peek(void *context, int tag, int *from, size_t *length) {
  Rank *rank = context;
  pthread_mutex_lock(&rank->job->lock);
  const Letter *letter = first_letter(rank, tag);
  if (letter) *from = letter->from, *length = letter->bytes.length;
  pthread_mutex_unlock(&rank->job->lock);
  return letter;
}

static void receive(void *context, int from, int tag, char *bytes, size_t length) {
  Rank *rank = context;
  pthread_mutex_lock(&rank->job->lock);
  Letter *letter = first_letter(rank, tag);
  if (!letter || letter->from != from) abort();
  memcpy(bytes, letter->bytes.bytes, length);
  letter->to = -1;
  pthread_mutex_unlock(&rank->job->lock);
}

static void start_job(Job *job, size_t reps) {
  *job = (Job){.lock = PTHREAD_MUTEX_INITIALIZER};
  for (int r = 0; r < RANKS; r++) {
    Rank *rank = &job->ranks[r];
    rank->job = job;
    rank->cluster.transport = (Transport){r, RANKS, rank, post, peek, receive};
    toy_start(&rank->toy, reps, 1 + r % 2);
    rank->toy.experiment.cluster = &rank->cluster;
  }
}

// Does what the host of a rank does.
static void *run_rank(void *context) {
  Rank *rank = context;
  rank->succeeded = toy_run(&rank->toy);
  if (rank->succeeded) return NULL;
  if (!cluster_leads(&rank->cluster))
    cluster_fail(&rank->cluster, &rank->toy.error);
  else
    for (int r = 1; r < RANKS; r++) rank->job->ranks[r].toy.interrupted = true;
  return NULL;
}

static bool run_job(Job *job) {
  pthread_t threads[RANKS];
  for (int r = 0; r < RANKS; r++) pthread_create(&threads[r], NULL, run_rank, &job->ranks[r]);
  for (int r = 0; r < RANKS; r++) pthread_join(threads[r], NULL);
  return job->ranks[0].succeeded;
}

static void finish_job(Job *job) {
  for (size_t i = 0; i < job->letters.count; i++) text_free(&job->letters.items[i].bytes);
  free(job->letters.items);
  for (int r = 0; r < RANKS; r++) {
    toy_finish(&job->ranks[r].toy);
    cluster_free(&job->ranks[r].cluster);
  }
}

static void every_rank_gets_the_table_and_rank_0_prints(void **state) {
  (void)state;
  for (size_t reps = 1; reps <= 10000; reps *= 100) {
    Job job;
    start_job(&job, reps);
    for (int r = 0; r < RANKS; r++) job.ranks[r].toy.print_below = 0.01;
    assert_true(run_job(&job));
    size_t runs = 0;
    for (int r = 0; r < RANKS; r++) {
      if (r > 0) job.ranks[r].toy.print_below = 0;
      toy_check_success(&job.ranks[r].toy);
      runs += job.ranks[r].toy.runs;
    }
    assert_int_equal(runs, TOY_SETTINGS * reps);
    finish_job(&job);
  }
}

static bool hurry(const Control *control, size_t setting, double u, Outcome *outcome,
                  Error *error) {
  (void)control, (void)setting, (void)error;
  outcome_add_number(outcome, "u", u, false);
  return true;
}

static bool stall(const Control *control, size_t setting, double u, Outcome *outcome,
                  Error *error) {
  usleep(50000);
  return hurry(control, setting, u, outcome, error);
}

static void work_goes_to_the_ranks_that_are_free(void **state) {
  (void)state;
  Job job;
  start_job(&job, 1000);
  for (int r = 0; r < RANKS; r++) job.ranks[r].toy.replace = r == 3 ? hurry : stall;
  assert_true(run_job(&job));
  assert_true(job.ranks[3].toy.runs > 2000);
  finish_job(&job);
}

static void the_first_error_reaches_rank_0_with_its_place(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 10; seed++) {
    Job job;
    start_job(&job, 30000);
    for (int r = 0; r < RANKS; r++) {
      job.ranks[r].toy.experiment.origin.key = stream_key(seed);
      job.ranks[r].toy.fail_below = 1e-4;
      job.ranks[r].toy.print_below = 1e-3;
    }
    assert_false(run_job(&job));
    toy_check_failure(&job.ranks[0].toy);
    finish_job(&job);
  }
}

static void a_rank_that_fails_or_strays_ends_the_job(void **state) {
  (void)state;
  Job job;
  start_job(&job, 10);
  job.ranks[2].toy.experiment.reps = 0;
  assert_false(run_job(&job));
  assert_string_equal(job.ranks[0].toy.error.message, "this experiment has nothing to run");
  assert_string_equal(job.ranks[0].toy.error.note, "on rank 2");
  finish_job(&job);
  start_job(&job, 10);
  job.ranks[4].toy.experiment.origin.captured++;
  assert_false(run_job(&job));
  assert_string_equal(job.ranks[0].toy.error.message,
                      "rank 4 and rank 0 are not running the same thing");
  finish_job(&job);
}

static void long_texts_are_shared_whole(void **state) {
  (void)state;
  const size_t lengths[] = {0, 1 << 24, (1 << 24) + 1};
  for (size_t i = 0; i < COUNT_OF(lengths); i++) {
    Job job;
    start_job(&job, 1);
    Text texts[RANKS] = {0};
    text_repeat(&texts[0], 'x', lengths[i]);
    for (int r = 0; r < RANKS; r++) {
      Rank *rank = &job.ranks[r];
      assert_true(cluster_share(&rank->cluster, &texts[r], &rank->toy.control, &rank->toy.error));
      assert_true(wire_equal(wire_of(&texts[r]), wire_of(&texts[0])));
    }
    for (int r = 0; r < RANKS; r++) text_free(&texts[r]);
    finish_job(&job);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_rank_gets_the_table_and_rank_0_prints),
      cmocka_unit_test(work_goes_to_the_ranks_that_are_free),
      cmocka_unit_test(the_first_error_reaches_rank_0_with_its_place),
      cmocka_unit_test(a_rank_that_fails_or_strays_ends_the_job),
      cmocka_unit_test(long_texts_are_shared_whole),
  };
  return cmocka_run_group_tests_name("cluster", tests, NULL, NULL);
}
