// The errors that can be found without running a script.
#pragma once

#include "interp/session.h"

// Checks a unit and the files that it imports. It reports only what is wrong on every path that
// reaches it, in `session->main.error`.
bool check_unit(Session *session, const Unit *unit);
