// Turns batches, which come in any order, into the experiment's table, row by row.
#pragma once

#include "study/design.h"

typedef struct Results {
  const Design *design;
  Arena *arena; // for the table
  Text journal; // every batch so far, as a checkpoint holds them
  size_t indexed;
  size_t *batch_at; // per row: 1 + the journal's offset of the batch that starts there, or 0
  size_t filled;    // the rows before this are in the table, and what they printed is out
  bool silent;
  struct ResultField *fields; // those of the first row's record
  size_t field_count;
  Table table;
} Results;

bool results_start(Results *results, const Design *design, Arena *arena, Error *error);
void results_finish(Results *results);

// Takes in the batches that were appended to the journal since the last call. Those of other
// settings or of later replicates are passed over. Fails at the first record that is unlike the
// first row's.
bool results_update(Results *results, Error *error);

// The number of rows that the batch starting at this row holds; 0 if none starts there.
size_t results_rows_at(const Results *results, size_t row);
