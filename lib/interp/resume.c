#include "interp/resume.h"

#include <string.h>

#include "interp/eval.h"
#include "interp/ranks.h"
#include "interp/session.h"
#include "study/checkpoint.h"

static bool has_drawn(const Session *session) { return session->main.stream.position > 0; }

static bool lacks_checkpoint(const Syntax *syntax, void *context) {
  for (size_t i = 0; syntax->kind == SYNTAX_CALL && i < syntax->apply.arguments.count; i++) {
    const Symbol *name = syntax->apply.arguments.items[i].name;
    if (name && strcmp(name->name, "checkpoint") == 0) return false;
  }
  return syntax_each_child(syntax, lacks_checkpoint, context);
}

// Other scripts' output is never delayed.
static bool names_a_checkpoint(const Session *session) {
  for (size_t i = 0; i < session->units.count; i++) {
    const Unit *unit = session->units.items[i].unit;
    if (!unit->library && unit->syntax && !lacks_checkpoint(unit->syntax, NULL)) return true;
  }
  return false;
}

static bool settle(Resume *resume, Error *error) {
  const Text *held = &resume->held;
  bool ok = held->length == 0 ||
            resume->output.write(resume->output.context, held->bytes, held->length, error);
  text_free(&resume->held);
  resume->settled = true;
  resume->holding = false;
  return ok;
}

static bool write_or_hold(void *context, const char *bytes, size_t length, Error *error) {
  Resume *resume = context;
  const Session *session = resume->session;
  if (resume->repeated > 0) {
    resume->repeated--;
    return true;
  }
  if (!resume->settled && has_drawn(session)) {
    resume->holding = !session->options.seeded && (resume->holding || names_a_checkpoint(session));
    if (!resume->holding && !settle(resume, error)) return false;
  }
  if (resume->holding) {
    text_append_bytes(&resume->held, bytes, length);
    return text_finish(&resume->held, error);
  }
  resume->passed++;
  return resume->output.write(resume->output.context, bytes, length, error);
}

void resume_start(Resume *resume, Session *session) {
  *resume = (Resume){session, session->main.output, .settled = session->options.seeded};
  session->resume = resume;
  session->main.output = (Output){write_or_hold, resume};
}

// The script is run from its syntax tree, since its text may have come from a pipe.
static bool start_again(Resume *resume) {
  Session *session = resume->session;
  text_free(&resume->held);
  *resume = (Resume){session, resume->output, .settled = true, .repeated = resume->passed};
  for (size_t i = 0; i < session->globals.count; i++)
    heap_release(&session->main.heap, session->globals.items[i].value);
  session->globals.count = 0;
  const Value *script = session->units.items;
  while (script->unit->library) script++;
  return eval_unit(&session->main, script->unit, true);
}

bool resume_finish(Resume *resume, bool succeeded) {
  Session *session = resume->session;
  if (resume->starting_again) succeeded = start_again(resume);
  Error second;
  succeeded = settle(resume, succeeded ? &session->main.error : &second) && succeeded;
  session->main.output = resume->output;
  session->resume = NULL;
  return succeeded;
}

// A file that cannot be read is left for the experiment to report.
static uint64_t seed_to_use(const Session *session, const char *path) {
  bool can_change = !has_drawn(session) || (session->resume && !session->resume->settled);
  CheckpointContents saved;
  Error ignored;
  bool adopts = can_change && checkpoint_inspect(path, &saved, &ignored) && saved.replicates > 0;
  return adopts ? saved.origin.seed : session->options.seed;
}

bool resume_adopt_seed(Interp *interp, const char *path) {
  Session *session = interp->session;
  Cluster *cluster = ranks_cluster(interp);
  if (session->options.seeded) return true;
  uint64_t seed = cluster_leads(cluster) ? seed_to_use(session, path) : 0;
  if (!cluster_share_word(cluster, &seed, &interp->control, &interp->error)) return false;
  if (seed != session->options.seed) {
    bool too_late = has_drawn(session);
    session->options.seed = seed;
    stream_start(&interp->stream, stream_key(seed));
    if (too_late) {
      session->resume->starting_again = true;
      return error_set(&interp->error, "starting again with the checkpoint's seed");
    }
  }
  return !session->resume || settle(session->resume, &interp->error);
}
