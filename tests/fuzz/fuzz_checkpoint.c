// An experiment resumed from any bytes. A refused file must stay as it was, and an accepted one
// must give a whole table and then need no more runs.
#include <sys/mman.h>
#include <unistd.h>

#include "../unit/toy_study.h"
#include "fuzz.h"
#include "io/file.h"
#include "study/digest.h"

// Bits of the first byte. Without help, no mutation would get past the checksums.
enum { ADD_HEADER = 1, MEND_CHECKSUMS = 2 };
enum { REPS = 4 };

static void mend_checksums(Text *file) {
  static const char MARKER[] = "\nbatch:\n";
  Wire rest = wire_of(file);
  for (const char *marker; (marker = memmem(rest.bytes, rest.length, MARKER, WIRE_WORD));) {
    wire_take(&rest, (size_t)(marker - rest.bytes) + WIRE_WORD);
    Wire after = rest;
    Wire body = wire_string(&after);
    Wire slot = wire_take(&after, WIRE_WORD);
    uint64_t checksum = htole64(digest_bytes(0, body.bytes, body.length));
    if (!after.overrun) memcpy(file->bytes + (slot.bytes - file->bytes), &checksum, WIRE_WORD);
  }
}

static void write_checkpoint(const char *path, int file, uint8_t mode, const Text *bytes) {
  if (!(mode & ADD_HEADER)) {
    REQUIRE(write(file, text_string(bytes), bytes->length) == (ssize_t)bytes->length);
    return;
  }
  Toy toy;
  toy_start(&toy, REPS, 1);
  Checkpoint checkpoint;
  Text none = {0};
  REQUIRE(checkpoint_open(&checkpoint, path, &toy.experiment.origin, true, &none, &toy.error));
  REQUIRE(checkpoint_append(&checkpoint, wire_of(bytes), &toy.error));
  REQUIRE(checkpoint_close(&checkpoint, &toy.error));
  text_free(&none);
}

// Gives the number of replicates that it had to run, or -1 if the file was refused.
static long resume(const char *path) {
  Toy toy;
  toy_start(&toy, REPS, 1);
  toy.experiment.checkpoint = path;
  long runs = toy_run(&toy) ? (long)toy.runs : -1;
  REQUIRE(runs < 0 || toy.table.row_count == (size_t)TOY_SETTINGS * REPS);
  for (size_t j = 0; runs >= 0 && j < toy.table.column_count; j++)
    for (size_t i = 0; i < toy.table.row_count; i++)
      REQUIRE(toy.table.columns[j].numbers || toy.table.columns[j].strings[i]);
  toy_finish(&toy);
  return runs;
}

static Text contents_of(const char *path) {
  Text contents = {0};
  Error error;
  REQUIRE(file_read(path, SIZE_MAX, &(Control){0}, &contents, &error));
  return contents;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size == 0) return 0;
  Text bytes = {0};
  text_append_bytes(&bytes, (const char *)data + 1, size - 1);
  if (*data & MEND_CHECKSUMS) mend_checksums(&bytes);
  int file = memfd_create("checkpoint", 0);
  char path[32];
  snprintf(path, sizeof path, "/proc/self/fd/%d", file);
  write_checkpoint(path, file, *data, &bytes);
  Text before = contents_of(path);
  CheckpointContents contents;
  Error error;
  bool is_readable = checkpoint_inspect(path, &contents, &error);
  if (resume(path) >= 0) REQUIRE(is_readable && resume(path) == 0);
  Text after = contents_of(path);
  REQUIRE(is_readable || wire_equal(wire_of(&before), wire_of(&after)));
  text_free(&after);
  text_free(&before);
  text_free(&bytes);
  close(file);
  return 0;
}
