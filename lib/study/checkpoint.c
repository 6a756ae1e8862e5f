#include "study/checkpoint.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "study/batch.h"
#include "study/digest.h"
#include "study/timing.h"

static const char MAGIC[] = "repro checkpoint";
static const char START_AFRESH[] = "to start afresh, delete the file or name another";

enum { MAGIC_LENGTH = sizeof MAGIC - 1, HEADER_LENGTH = MAGIC_LENGTH + 8 * WIRE_WORD };

// A killed process loses nothing that it wrote. A machine that dies loses about this much.
static const double SYNC_SECONDS = 5;

static bool system_failure(const char *action, const char *path, Error *error) {
  return error_set(error, "cannot %s the checkpoint `%s`: %s", action, path, strerror(errno));
}

static bool refuse(const char *path, const char *reason, Error *error) {
  error_set(error, "the checkpoint `%s` %s", path, reason);
  return error_help(error, "%s", START_AFRESH);
}

// ---- The header --------------------------------------------------------------------------------

static uint64_t program_digest(void) { return digest_string(0, REPRO_VERSION); }

static void write_header(const Origin *origin, Text *out) {
  const uint64_t words[] = {CHECKPOINT_FORMAT,   program_digest(), origin->code,
                            origin->captured,    origin->seed,     origin->key.words[0],
                            origin->key.words[1]};
  text_append(out, MAGIC);
  for (size_t i = 0; i < COUNT_OF(words); i++) wire_put_word(out, words[i]);
  wire_put_word(out, digest_bytes(0, text_string(out), out->length));
}

// A header that was cut short is accepted: no batch can follow it.
static bool read_header(const char *path, Wire header, Origin *origin, Error *error) {
  if (memcmp(header.bytes, MAGIC, size_min(header.length, MAGIC_LENGTH)) != 0) {
    error_set(error, "`%s` is not a checkpoint", path);
    return error_help(error, "name a file that does not exist yet");
  }
  if (header.length < HEADER_LENGTH) return true;
  uint64_t checksum = digest_bytes(0, header.bytes, HEADER_LENGTH - WIRE_WORD);
  wire_take(&header, MAGIC_LENGTH);
  uint64_t format = wire_word(&header);
  if (format != CHECKPOINT_FORMAT) {
    error_set(error, "the checkpoint `%s` has format %" PRIu64 ", and this repro reads format %d",
              path, format, CHECKPOINT_FORMAT);
    return error_help(error, "%s", START_AFRESH);
  }
  uint64_t program = wire_word(&header);
  origin->code = wire_word(&header);
  origin->captured = wire_word(&header);
  origin->seed = wire_word(&header);
  for (size_t i = 0; i < 2; i++) origin->key.words[i] = wire_word(&header);
  if (wire_word(&header) != checksum) return refuse(path, "has a damaged header", error);
  return program == program_digest() || refuse(path, "comes from another version of repro", error);
}

static bool check_origin(const char *path, const Origin *saved, const Origin *wanted,
                         bool seed_chosen, Error *error) {
  if (saved->code != wanted->code) return refuse(path, "comes from another trial function", error);
  if (saved->seed != wanted->seed && seed_chosen) {
    error_set(error, "the checkpoint `%s` comes from seed %" PRIu64 ", not %" PRIu64, path,
              saved->seed, wanted->seed);
    return error_help(error, "resume with that seed; or, %s", START_AFRESH);
  }
  if (saved->captured == wanted->captured) return true;
  refuse(path, "comes from other values of the variables that the trial reads", error);
  if (saved->seed != wanted->seed)
    error_note(error, "it was made with seed %" PRIu64 ", which would draw the same values again",
               saved->seed);
  return false;
}

// ---- Reading -----------------------------------------------------------------------------------

static bool read_up_to(const Checkpoint *file, size_t most, Text *out, Error *error) {
  char block[16384];
  while (most > 0) {
    ssize_t got = TEMP_FAILURE_RETRY(read(file->descriptor, block, size_min(most, sizeof block)));
    if (got < 0) return system_failure("read", file->path, error);
    if (got == 0 || out->failed) break;
    text_append_bytes(out, block, (size_t)got);
    most -= (size_t)got;
  }
  return text_finish(out, error);
}

// Leaves `batches` without the torn end, if there is one.
static bool read_file(Checkpoint *file, CheckpointContents *contents, Text *batches, Error *error) {
  *contents = (CheckpointContents){0};
  Text header = {0};
  bool ok = read_up_to(file, HEADER_LENGTH, &header, error) &&
            read_header(file->path, wire_of(&header), &contents->origin, error) &&
            read_up_to(file, SIZE_MAX, batches, error);
  size_t size = header.length + batches->length;
  text_free(&header);
  if (!ok) return false;
  Wire rest = wire_of(batches);
  for (Batch batch; batch_next(&rest, &batch);) contents->replicates += batch.count;
  batches->length -= rest.length;
  file->length = batches->length > 0 ? HEADER_LENGTH + batches->length : 0;
  file->torn = size > file->length;
  return true;
}

// Without O_NONBLOCK, opening a pipe by mistake would hang.
static bool open_file(Checkpoint *file, const char *path, int flags, Error *error) {
  int descriptor = open(path, flags | O_CLOEXEC | O_NONBLOCK, 0666);
  if (descriptor < 0) return system_failure("open", path, error);
  struct stat status;
  if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) {
    close(descriptor);
    return error_set(error, "the checkpoint `%s` is not an ordinary file", path);
  }
  *file = (Checkpoint){.path = path, .descriptor = descriptor};
  return true;
}

bool checkpoint_inspect(const char *path, CheckpointContents *contents, Error *error) {
  Checkpoint file;
  if (!open_file(&file, path, O_RDONLY, error)) return false;
  Text batches = {0};
  bool ok = read_file(&file, contents, &batches, error);
  text_free(&batches);
  close(file.descriptor);
  return ok;
}

static bool lock_file(const Checkpoint *file, Error *error) {
  if (flock(file->descriptor, LOCK_EX | LOCK_NB) == 0) return true;
  if (errno != EWOULDBLOCK) return system_failure("lock", file->path, error);
  error_set(error, "another run is using the checkpoint `%s`", file->path);
  return error_help(error, "wait for it to end, or name another file");
}

bool checkpoint_open(Checkpoint *checkpoint, const char *path, Origin *origin, bool seed_chosen,
                     Text *batches, Error *error) {
  *checkpoint = (Checkpoint){0};
  if (!path) return true;
  Checkpoint file;
  if (!open_file(&file, path, O_RDWR | O_CREAT, error)) return false;
  CheckpointContents saved;
  if (!lock_file(&file, error) || !read_file(&file, &saved, batches, error) ||
      (file.length > 0 && !check_origin(path, &saved.origin, origin, seed_chosen, error))) {
    close(file.descriptor);
    return false;
  }
  if (file.length > 0) *origin = saved.origin;
  file.origin = *origin;
  file.synced = timing_now(CLOCK_MONOTONIC);
  *checkpoint = file;
  return true;
}

// ---- Writing -----------------------------------------------------------------------------------

static bool write_failure(const Checkpoint *checkpoint, Error *error) {
  system_failure("write", checkpoint->path, error);
  return error_help(error, "the replicates that it holds are safe; mend this and run again");
}

static bool write_all(Checkpoint *checkpoint, Wire bytes, Error *error) {
  while (bytes.length > 0) {
    ssize_t written = TEMP_FAILURE_RETRY(
        pwrite(checkpoint->descriptor, bytes.bytes, bytes.length, (off_t)checkpoint->length));
    if (written < 0) return write_failure(checkpoint, error);
    checkpoint->length += (size_t)written;
    wire_take(&bytes, (size_t)written);
  }
  return true;
}

// The header waits for the first batch, so that a trial that fails at once can be mended and run
// again without deleting the file.
static bool prepare_end(Checkpoint *checkpoint, Error *error) {
  if (checkpoint->torn && ftruncate(checkpoint->descriptor, (off_t)checkpoint->length) != 0)
    return write_failure(checkpoint, error);
  checkpoint->torn = false;
  if (checkpoint->length > 0) return true;
  Text header = {0};
  write_header(&checkpoint->origin, &header);
  bool ok = text_finish(&header, error) && write_all(checkpoint, wire_of(&header), error);
  text_free(&header);
  return ok;
}

bool checkpoint_append(Checkpoint *checkpoint, Wire batches, Error *error) {
  if (!checkpoint->path || batches.length == 0) return true;
  if (!prepare_end(checkpoint, error) || !write_all(checkpoint, batches, error)) return false;
  if (timing_now(CLOCK_MONOTONIC) - checkpoint->synced < SYNC_SECONDS) return true;
  if (fdatasync(checkpoint->descriptor) != 0) return write_failure(checkpoint, error);
  checkpoint->synced = timing_now(CLOCK_MONOTONIC);
  return true;
}

bool checkpoint_close(Checkpoint *checkpoint, Error *error) {
  if (!checkpoint->path) return true;
  // A network file system may report a full disk only now.
  bool ok = close(checkpoint->descriptor) == 0 || write_failure(checkpoint, error);
  *checkpoint = (Checkpoint){0};
  return ok;
}
