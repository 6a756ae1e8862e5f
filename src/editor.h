// Line editing, history and completion, through readline, of which a process has one.
#pragma once

#include "interp/session.h"

void editor_start(const Session *session);
void editor_finish(void);

// Appends a line and its newline to the entry so far. Gives false after Ctrl-D or Ctrl-C.
bool editor_read_line(const char *prompt, Text *entry);

// Adds a whole entry to the history, and to its file at once.
void editor_remember(const Text *entry);
