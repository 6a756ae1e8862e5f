// The process's standard streams and its interrupt signal, as a session uses them.
#pragma once

#include "interp/interp.h"
#include "progress.h"
#include "study/cluster.h"

// Zero-initialise before use.
typedef struct Console {
  Progress progress;
  bool reader_left; // standard output is a pipe that was closed, as by `head`
  Cluster *cluster; // under mpirun, where only rank 0 prints, and the others send it their errors
} Console;

// Set by Ctrl-C.
extern atomic_bool console_interrupted;

// Also turns the signals for a failed write into that write's error.
void console_catch_signals(void);

Control console_control(Console *console, int threads);
Output console_output(Console *console);

// Appends all of standard input.
bool console_read(Text *text, Error *error);

void console_report(Console *console, const Error *error);
