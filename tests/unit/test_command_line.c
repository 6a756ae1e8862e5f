// The program as a shell runs it: options, streams, exit statuses and `--check`.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/memory.h"
#include "base/text.h"

static char folder[] = "/tmp/repro-command-line-XXXXXX";

// Runs a shell command in which `repro` is the program. Gives its status, and appends its output.
static int shell(const char *command, Text *printed) {
  Text script = {0};
  text_printf(&script,
              "cd %s && repro() { timeout 60 \"$REPRO\" \"$@\"; } && { %s\n} </dev/null 2>&1",
              folder, command);
  FILE *output = popen(script.bytes, "r");
  assert_non_null(output);
  char chunk[4096];
  for (size_t length; (length = fread(chunk, 1, sizeof chunk, output)) > 0;)
    text_append_bytes(printed, chunk, length);
  text_free(&script);
  return WEXITSTATUS(pclose(output));
}

// A success must print exactly `text`, and a failure something that holds it.
static void expect(const char *command, int status, const char *text) {
  Text printed = {0};
  int ended = shell(command, &printed);
  const char *output = text_string(&printed);
  if (ended != status || (status == 0 ? strcmp(output, text) != 0 : !strstr(output, text)))
    fail_msg("%s\nended with %d and printed:\n%s", command, ended, output);
  text_free(&printed);
}

static void code_comes_from_a_file_an_option_or_standard_input(void **state) {
  (void)state;
  expect("echo '1 + 2' >a.repro; repro a.repro", 0, "3\n");
  expect("repro -e 'x = 2' -e 'x * 3'", 0, "6\n");
  expect("echo 7 | repro; echo 8 | repro -; repro; repro -e ''", 0, "7\n8\n");
  expect("echo 9 >-a.repro; repro -- -a.repro; echo 1 >a=b; repro ./a=b", 0, "9\n1\n");
  expect("repro --version", 0, "repro " REPRO_VERSION "\n");
  expect("repro --help | head -c 12", 0, "Usage: repro");
}

static void arguments_reach_the_script(void **state) {
  (void)state;
  expect("echo 'arg(\"n\", default = 5) + 1' >n.repro; repro n.repro; repro n.repro n=9 --seed 1",
         0, "6\n10\n");
  expect("repro n=2 <n.repro; repro -e 'print(arg(\"s\"))' s=a/b=c", 0, "3\na/b=c\n");
  expect("repro n.repro nn=9", 2, "never read `nn=9`");
  expect("repro n.repro n=1 n=2", 2, "`n` is given twice");
  expect("repro n.repro 9", 2, "NAME=VALUE");
}

static void wrong_usage_has_status_2(void **state) {
  (void)state;
  expect("repro --sed 1", 2, "`--sed` is not an option");
  expect("repro -e", 2, "`-e` needs a value");
  expect("repro --seed -1", 2, "whole number");
  expect("repro --seed=18446744073709551616", 2, "whole number");
  expect("repro --threads 0", 2, "from 1 to 1024");
  expect("repro -e 1 a.repro", 2, "not both");
  expect("repro absent.repro", 2, "could not read `absent.repro`");
}

static void errors_go_to_standard_error_after_the_results(void **state) {
  (void)state;
  expect("repro -e '1; oops; 2' 2>/dev/null; echo $?", 0, "1\n1\n");
  expect("repro -e '1; oops'", 1, "1\n<code>:1:4: error: `oops` is not defined");
  expect("repro -e '1; (' 2>/dev/null; echo $?", 0, "1\n");
}

static void a_failed_write_is_an_error(void **state) {
  (void)state;
  expect("repro -e 1 >/dev/full", 1, "could not write to standard output");
  expect("repro --help >/dev/full", 1, "could not write to standard output");
  expect("ulimit -f 0; repro -e 1 >small", 1, "could not write to standard output");
  expect("{ repro -e 'while true { print(1) }'; echo $? >status; } | head -n 1; cat status", 0,
         "1\n1\n");
}

static void a_seed_fixes_the_digits(void **state) {
  (void)state;
  expect("for t in 1 2; do repro --seed 7 --threads $t -e 'uniform(size = 3)'; done | uniq | wc -l",
         0, "1\n");
  expect("for t in 1 2; do repro -e 'uniform(size = 3)'; done | uniq | wc -l", 0, "2\n");
}

static void an_interrupt_has_status_130(void **state) {
  (void)state;
  expect("mkfifo ready; \"$REPRO\" -e '1; while true {}' >ready & read -r _ <ready; "
         "kill -INT $!; wait $!",
         130, "interrupted");
}

static void expect_verdict(const char *code, const char *error) {
  Text command = {0};
  text_printf(&command, "repro --check -e '%s'", code);
  expect(command.bytes, error[0] ? 1 : 0, error);
  text_free(&command);
}

static void check_finds_errors_without_running(void **state) {
  (void)state;
  expect_verdict("fn f(sigma2) { if false { sigma } }", "`sigma` is not defined");
  expect_verdict("total = 1; totl", "`total`");
  expect_verdict("fn f() { rnorm(1) }", "normal(");
  expect_verdict("y = x; x = 1", "used before it is defined");
  expect_verdict("fn f() { a = 1 }; a", "`a` is not defined");
  expect_verdict("x[1] = 2", "`x`");
  expect_verdict("if false { param mu }", "model");
  expect_verdict("model m() { f = fn() { release y = 1 } }", "model");
  expect_verdict("fn f(a) { a }; fn g() { f(1, 2) }", "`f`");
  expect_verdict("fn f(a) { a }; f()", "`a`");
  expect_verdict("fn g() { clamp(1, lowr = 0, upper = 1) }", "`lower`");
  expect_verdict("model m(n = 1) { param mu; release y = mean(1, 2, 3, 4) }", "`mean`");
}

static void check_accepts_what_can_run(void **state) {
  (void)state;
  expect_verdict("print(1); error(\"not run\")", "");
  expect_verdict("fn f() { g() + later }; fn g() { 1 }; later = 2", "");
  expect_verdict("for i in 1:2 { if i > 1 { print(last) }; last = i }", "");
  expect_verdict("fn f(n) { fn down(k) { if k > 0 { down(k - n) } }; down(n) }", "");
  expect_verdict("fn apply(sum) { sum(1, 2, other = 3) }", "");
  expect_verdict("f = fn(a) { a }; f(1); f = fn(a, b) { a }; f(1, 2)", "");
  expect_verdict("mean([1]); fn mean(a, b, c) { a }; mean(1, 2, 3)", "");
  expect_verdict("fn f(a, b = a) { concat(a, b, pi, none) }", "");
}

static void check_follows_imports(void **state) {
  (void)state;
  expect("mkdir in; echo 'import \"b.repro\"' >in/a.repro; echo 'fn f(x) { x }' >in/b.repro", 0,
         "");
  expect_verdict("import \"in/a.repro\"; import \"in/b.repro\"; f(1)", "");
  expect_verdict("import \"in/a.repro\"; f(1, 2)", "`f`");
  expect_verdict("import \"in/c.repro\"", "<code>:1:1: error:");
  expect("echo 'fn g() { y }' >>in/b.repro; repro --check in/a.repro", 1, "in/b.repro:2:10");
  expect("echo 'import \"a.repro\"' >in/b.repro; repro --check in/a.repro", 1, "import");
}

static int make_folder(void **state) {
  (void)state;
  return !mkdtemp(folder);
}

static int remove_folder(void **state) {
  (void)state;
  Text command = {0};
  text_printf(&command, "rm -r %s", folder);
  expect(command.bytes, 0, "");
  text_free(&command);
  return 0;
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(code_comes_from_a_file_an_option_or_standard_input),
      cmocka_unit_test(arguments_reach_the_script),
      cmocka_unit_test(wrong_usage_has_status_2),
      cmocka_unit_test(errors_go_to_standard_error_after_the_results),
      cmocka_unit_test(a_failed_write_is_an_error),
      cmocka_unit_test(a_seed_fixes_the_digits),
      cmocka_unit_test(an_interrupt_has_status_130),
      cmocka_unit_test(check_finds_errors_without_running),
      cmocka_unit_test(check_accepts_what_can_run),
      cmocka_unit_test(check_follows_imports),
  };
  return cmocka_run_group_tests_name("command line", tests, make_folder, remove_folder);
}
