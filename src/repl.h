// The interactive session.
#pragma once

#include "console.h"
#include "interp/session.h"

// Returns when the user leaves. An error or an interrupt ends only the entry that was running.
void repl_run(Session *session, Console *console);
