// Whole-file reads and writes, in a scratch folder.
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

#include "io/file.h"

static const Control CONTROL = {0};

static int enter_scratch_folder(void **state) {
  char *folder = strdup("/tmp/repro-test-XXXXXX");
  *state = folder;
  return folder && mkdtemp(folder) ? chdir(folder) : -1;
}

// Fails if a test has left a draft behind.
static int remove_scratch_folder(void **state) {
  unlink("data");
  unlink("link");
  int status = chdir("/") || rmdir(*state);
  free(*state);
  return status;
}

static void assert_holds(const char *path, const char *expected) {
  Text text = {0};
  Error error;
  assert_true(file_read(path, SIZE_MAX, &CONTROL, &text, &error));
  assert_string_equal(text_string(&text), expected);
  text_free(&text);
}

static void a_failed_write_keeps_the_old_file(void **state) {
  (void)state;
  Error error;
  assert_true(file_replace("data", "old", 3, &error));
  struct rlimit usual;
  getrlimit(RLIMIT_FSIZE, &usual);
  signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, usual.rlim_max});
  bool written = file_replace("data", "too long", 8, &error);
  setrlimit(RLIMIT_FSIZE, &usual);
  assert_false(written);
  assert_string_equal(error.message, "cannot write \"data\": File too large");
  assert_holds("data", "old");
}

static void links_and_permissions_survive(void **state) {
  (void)state;
  Error error;
  assert_true(file_replace("data", "old", 3, &error));
  assert_int_equal(chmod("data", 0660), 0);
  assert_int_equal(symlink("data", "link"), 0);
  assert_true(file_replace("link", "new", 3, &error));
  assert_holds("data", "new");
  struct stat status;
  assert_int_equal(stat("data", &status), 0);
  assert_int_equal(status.st_mode & ACCESSPERMS, 0660);
}

static void failures_name_their_cause(void **state) {
  (void)state;
  Error error;
  Text text = {0};
  assert_false(file_replace("missing/data", "x", 1, &error));
  assert_string_equal(error.message, "cannot write \"missing/data\": No such file or directory");
  assert_false(file_replace(".", "x", 1, &error));
  assert_string_equal(error.message, "cannot write \".\": Is a directory");
  assert_false(file_read(".", SIZE_MAX, &CONTROL, &text, &error));
  assert_string_equal(error.message, "cannot read \".\": Is a directory");
  assert_true(file_replace("data", "long", 4, &error));
  assert_false(file_read("data", 3, &CONTROL, &text, &error));
  assert_non_null(strstr(error.message, "larger than the limit"));
  text_free(&text);
}

#define IN_SCRATCH_FOLDER(test)                                                                    \
  cmocka_unit_test_setup_teardown(test, enter_scratch_folder, remove_scratch_folder)

int main(void) {
  const struct CMUnitTest tests[] = {
      IN_SCRATCH_FOLDER(a_failed_write_keeps_the_old_file),
      IN_SCRATCH_FOLDER(links_and_permissions_survive),
      IN_SCRATCH_FOLDER(failures_name_their_cause),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
