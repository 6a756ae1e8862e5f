// The documentation of functions, from which `help` and the reference page are both made.
#pragma once

#include "interp/session.h"

// In help text, prose comes first. From the first line that starts with "Source: " or "Example: ",
// each such line starts a new section, which runs until the next.
typedef enum HelpKind { HELP_PROSE, HELP_SOURCE, HELP_EXAMPLE } HelpKind;

typedef struct HelpSection {
  HelpKind kind;
  const char *text; // without its label
  size_t length;
} HelpSection;

// Takes the next section off the front of `*rest`, which may be NULL. Gives false if none is left.
bool help_next_section(const char **rest, HelpSection *section);

typedef struct HelpEntry {
  const char *topic, *name;
  const Function *function;
  size_t topic_rank;
} HelpEntry;

typedef LIST(HelpEntry) HelpIndex;

// The library's public functions by topic, and by name within one. The caller frees the items.
bool help_index(const Session *session, HelpIndex *index, Error *error);

// Appends a paragraph's words, from column `indent` on, in lines of at most `width` characters.
void help_wrap(const char *text, size_t length, size_t indent, size_t width, Text *out);
