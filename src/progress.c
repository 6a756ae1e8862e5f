#include "progress.h"

#include <math.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"

static const double QUIET_SECONDS = 0.4, SECONDS_PER_FRAME = 0.1;
enum { BAR_WIDTH = 20, USUAL_COLUMNS = 80 };

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static int terminal_columns(void) {
  struct winsize size = {0};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  return size.ws_col > 0 ? size.ws_col : USUAL_COLUMNS;
}

static void append_duration(double seconds, Text *line) {
  long whole = lround(ceil(seconds));
  if (whole < 60)
    text_printf(line, "%ld s", whole);
  else if (whole < 3600)
    text_printf(line, "%ld min %02ld s", whole / 60, whole % 60);
  else
    text_printf(line, "%ld h %02ld min", whole / 3600, whole / 60 % 60);
}

static void append_bar(const Progress *progress, double elapsed, Text *line) {
  size_t done = progress->done, total = progress->total;
  double share = fmin(1, (double)done / (double)total);
  size_t filled = (size_t)(share * BAR_WIDTH);
  text_append(line, " [");
  text_repeat(line, '=', filled);
  text_repeat(line, ' ', BAR_WIDTH - filled);
  text_printf(line, "] %3.0f%% %zu/%zu", floor(100 * share), done, total);
  if (done <= progress->first_done || done >= total) return;
  text_append(line, ", ");
  append_duration(elapsed * (double)(total - done) / (double)(done - progress->first_done), line);
  text_append(line, " left");
}

static void draw(Progress *progress, const char *task, double time) {
  Text line = {0};
  text_append(&line, task);
  if (progress->total > 0) {
    append_bar(progress, time - progress->started, &line);
  } else {
    text_printf(&line, ": %zu so far, ", progress->done);
    append_duration(time - progress->started, &line);
  }
  // A line that wrapped could not be erased.
  fprintf(stderr, "\r%.*s\033[K", terminal_columns() - 1, text_string(&line));
  text_free(&line);
  progress->drawn = time;
  progress->visible = true;
}

void progress_hide(Progress *progress) {
  flockfile(stderr);
  if (progress->visible) fputs("\r\033[K", stderr);
  progress->visible = false;
  funlockfile(stderr);
}

void progress_report(void *context, const char *task, size_t done, size_t total) {
  Progress *progress = context;
  if (!task) {
    progress_hide(progress);
    progress->running = false;
    return;
  }
  double time = now();
  if (!progress->running || total != progress->total || done < progress->done) {
    progress->started = time;
    progress->first_done = done;
    if (!progress->running) progress->drawn = time + QUIET_SECONDS;
  }
  progress->running = true;
  progress->done = done;
  progress->total = total;
  if (time < progress->drawn + SECONDS_PER_FRAME) return;
  flockfile(stderr);
  draw(progress, task, time);
  funlockfile(stderr);
}
