// What stands behind a `repro_session`.
#pragma once

#include "interp/session.h"
#include "repro.h"

struct repro_session {
  Session *session;
  repro_options options;
  atomic_bool interrupted;
  bool failed;  // whether the last call did
  Text failure; // and why
};

// Every public call that can fail starts with the first, which gives the error to fill in, and ends
// with the second, which gives back `ok`.
Error *host_begin(repro_session *host);
bool host_end(repro_session *host, bool ok);
