// The repro program: from the command line to a session, and from its outcome to an exit status.
#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "console.h"
#include "interp/check.h"
#include "interp/resume.h"
#include "interp/session.h"
#include "job.h"
#include "options.h"
#include "repl.h"

typedef enum Status { STATUS_OK, STATUS_ERROR, STATUS_USAGE, STATUS_INTERRUPTED = 130 } Status;

static Status report(Console *console, const Error *error) {
  console_report(console, error);
  return error->kind == ERROR_INTERRUPTED ? STATUS_INTERRUPTED : STATUS_ERROR;
}

static Status report_usage(Console *console, Error *error) {
  if (!error->help[0]) error_help(error, "`repro --help` lists the options");
  console_report(console, error);
  return STATUS_USAGE;
}

static Status show(Console *console, const char *text) {
  Error error;
  Output output = console_output(console);
  bool written = output.write(output.context, text, strlen(text), &error);
  return written ? STATUS_OK : report(console, &error);
}

static bool run_text(Session *session, const Options *options, const char *name, const Text *text) {
  if (!options->check) return session_run(session, name, text_string(text), text->length, true);
  Unit *unit = session_parse(session, name, text_string(text), text->length);
  return unit && check_unit(session, unit);
}

static bool run_script(Session *session, const Options *options) {
  if (options->has_code) return run_text(session, options, "<code>", &options->code);
  if (options->file && !options->check) return session_run_file(session, options->file, true);
  if (options->file) {
    Unit *unit = session_parse_file(session, options->file);
    return unit && check_unit(session, unit);
  }
  Text text = {0};
  Error *error = &session->main.error;
  // mpirun gives standard input to rank 0 alone.
  bool ok = console_read(&text, error) &&
            cluster_share(session->options.cluster, &text, &session->options.control, error) &&
            run_text(session, options, "<stdin>", &text);
  text_free(&text);
  return ok;
}

// A misspelt name would otherwise leave the script's default in force, unnoticed.
static bool check_arguments_read(const Session *session, Error *error) {
  for (size_t i = 0; i < session->options.argument_count; i++) {
    if (session->arguments_read[i]) continue;
    const char *argument = session->options.arguments[i];
    error_set(error, "the script never read `%s`", argument);
    return error_help(error, "check its spelling: a script reads it with `arg(\"%.*s\")`",
                      (int)strcspn(argument, "="), argument);
  }
  return true;
}

static Status run_session(Session *session, const Options *options, Console *console) {
  Error *error = &session->main.error;
  if (!options->file && !options->has_code && !options->check && isatty(STDIN_FILENO)) {
    repl_run(session, console);
    return STATUS_OK;
  }
  Resume resume;
  resume_start(&resume, session);
  if (!resume_finish(&resume, run_script(session, options)) ||
      !control_continue(&session->options.control, error))
    return report(console, error);
  if (!options->check && !check_arguments_read(session, error)) return report_usage(console, error);
  return STATUS_OK;
}

// Sets `errno` if it is not.
static bool is_readable(const char *path) {
  struct stat status;
  if (access(path, R_OK) != 0 || stat(path, &status) != 0) return false;
  errno = EISDIR;
  return !S_ISDIR(status.st_mode);
}

static Status run(const Options *options, Console *console) {
  Error error;
  if (options->help) return show(console, OPTIONS_USAGE);
  if (options->version) return show(console, "repro " REPRO_VERSION "\n");
  if (options->file && !is_readable(options->file)) {
    error_set(&error, "could not read `%s`: %s", options->file, strerror(errno));
    return report_usage(console, &error);
  }
  int threads = options->threads > 0 ? options->threads : job_default_threads();
  SessionOptions settings = {.control = console_control(console, threads),
                             .output = console_output(console),
                             .cluster = console->cluster,
                             .seeded = options->seeded,
                             .seed = options->seed,
                             .arguments = options->arguments.items,
                             .argument_count = options->arguments.count};
  if (!settings.seeded && getentropy(&settings.seed, sizeof settings.seed) != 0) {
    error_set(&error, "could not get a seed from the operating system: %s", strerror(errno));
    return report(console, &error);
  }
  if (!cluster_share_word(settings.cluster, &settings.seed, &settings.control, &error))
    return report(console, &error);
  Session *session = session_create(&settings, &error);
  if (!session) return report(console, &error);
  Status status = run_session(session, options, console);
  session_free(session);
  return status;
}

// Under `ulimit -s unlimited`, as on most clusters, a new thread gets only 2 MiB of stack, which is
// less than the interpreter's limit on nested calls counts on.
static void widen_thread_stacks(void) {
  const size_t least = 8 << 20;
  pthread_attr_t defaults;
  size_t size = 0;
  if (pthread_getattr_default_np(&defaults) != 0) return;
  if (pthread_attr_getstacksize(&defaults, &size) == 0 && size < least &&
      pthread_attr_setstacksize(&defaults, least) == 0)
    pthread_setattr_default_np(&defaults);
  pthread_attr_destroy(&defaults);
}

int main(int argc, char **argv) {
  Console console = {0};
  Job job = {0};
  Options options;
  Error error;
  console_catch_signals();
  widen_thread_stacks();
  if (!job_start(&job, &console, &error))
    return job_finish(&job, &console, report(&console, &error));
  Status status = options_parse(argc, argv, &options, &error) ? run(&options, &console)
                                                              : report_usage(&console, &error);
  options_free(&options);
  return job_finish(&job, &console, (int)status);
}
