// Finished replicates as bytes. Workers, ranks and checkpoints all trade in this one form, which
// docs/studies.md describes.
#pragma once

#include "study/wire.h"

typedef enum EntryKind { ENTRY_NUMBER, ENTRY_LOGICAL, ENTRY_STRING } EntryKind;

enum { BATCH_MAX_COLUMNS = 10000 };

// What one replicate gave and printed.
typedef struct Outcome {
  Text layout, values, printed;
  size_t columns;
} Outcome;

// Each adds a field to the replicate's record. A vector becomes the columns `name[1]`, `name[2]`...
void outcome_add_number(Outcome *outcome, const char *name, double number, bool logical);
void outcome_add_vector(Outcome *outcome, const char *name, const double *numbers, size_t length,
                        bool logical);
void outcome_add_string(Outcome *outcome, const char *name, const char *string);

// Fails if the record is too wide, or if memory ran out while it was built.
bool outcome_finish(const Outcome *outcome, Error *error);
void outcome_clear(Outcome *outcome);
void outcome_free(Outcome *outcome);

// One field, as a layout describes it.
typedef struct Entry {
  Wire name;
  EntryKind kind;
  bool is_vector;
  size_t length;
} Entry;

// Takes the next entry of a layout. False at its end, or if it is malformed.
bool batch_next_entry(Wire *layout, Entry *entry);

// Neighbouring replicates of one setting, with records of one layout.
typedef struct Batch {
  uint64_t setting;    // its digest
  size_t first, count; // replicates are counted from 0
  Wire layout, values;
  Wire printed; // by the last replicate; the others printed nothing
} Batch;

void batch_write(const Batch *batch, Text *out);

// Takes the next intact batch, passing over any damage before it. If there is none, takes nothing.
// The values of a batch that it gives always fit the layout and the count.
bool batch_next(Wire *wire, Batch *batch);
