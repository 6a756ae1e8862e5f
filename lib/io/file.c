#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_CHUNK = 64 * 1024, NEW_FILE_MODE = 0666, DRAFT_NAME_ATTEMPTS = 1000, MIB = 1 << 20 };

static bool fail(const char *verb, const char *path, int code, Error *error) {
  char reason[128];
  return error_set(error, "cannot %s \"%s\": %s", verb, path,
                   strerror_r(code, reason, sizeof reason));
}

static bool too_large(const char *path, size_t limit, Error *error) {
  error_set(error, "\"%s\" is larger than the limit of %zu MiB", path, limit / MIB);
  return error_help(error, "split it into several files");
}

static bool read_all(int file, const char *path, size_t limit, const Control *control, Text *out,
                     Error *error) {
  struct stat status;
  if (fstat(file, &status) == 0 && (size_t)status.st_size > limit)
    return too_large(path, limit, error);
  char chunk[READ_CHUNK];
  while (control_continue(control, error) && text_finish(out, error)) {
    ssize_t length = read(file, chunk, sizeof chunk);
    if (length == 0) return true;
    if (length < 0 && errno != EINTR) return fail("read", path, errno, error);
    if (length > 0) text_append_bytes(out, chunk, (size_t)length);
    if (out->length > limit) return too_large(path, limit, error);
  }
  return false;
}

bool file_read(const char *path, size_t limit, const Control *control, Text *out, Error *error) {
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return fail("read", path, errno, error);
  bool ok = read_all(file, path, limit, control, out, error);
  close(file);
  return ok;
}

// The functions below return 0 or an `errno` code.

static int write_all(int file, const char *bytes, size_t length) {
  while (length > 0) {
    ssize_t written = write(file, bytes, length);
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) return errno;
    bytes += written;
    length -= (size_t)written;
  }
  return 0;
}

static int close_after(int file, int code) { return close(file) != 0 && code == 0 ? errno : code; }

static int write_stream(const char *path, const char *bytes, size_t length) {
  int file = open(path, O_WRONLY | O_CLOEXEC);
  return file < 0 ? errno : close_after(file, write_all(file, bytes, length));
}

// The draft lies in the target's folder, because a rename is atomic only within one file system.
static int create_draft(const char *target, mode_t mode, char draft[PATH_MAX], int *file) {
  const char *slash = strrchr(target, '/');
  int folder = slash ? (int)(slash + 1 - target) : 0;
  for (int attempt = 0; attempt < DRAFT_NAME_ATTEMPTS; attempt++) {
    if (snprintf(draft, PATH_MAX, "%.*s.repro-%d-%d", folder, target, getpid(), attempt) >=
        PATH_MAX)
      return ENAMETOOLONG;
    *file = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (*file >= 0) return 0;
    if (errno != EEXIST) return errno;
  }
  return EEXIST;
}

// `old` is NULL when there is no file yet.
static int write_and_rename(const char *target, const struct stat *old, const char *bytes,
                            size_t length) {
  char draft[PATH_MAX];
  int file = -1;
  mode_t mode = old ? old->st_mode & ACCESSPERMS : NEW_FILE_MODE;
  int code = create_draft(target, mode, draft, &file);
  if (code != 0) return code;
  // This undoes the umask. A file system without permissions refuses, which does no harm.
  if (old) fchmod(file, mode);
  code = write_all(file, bytes, length);
  if (code == 0 && fsync(file) != 0) code = errno;
  code = close_after(file, code);
  if (code == 0 && rename(draft, target) != 0) code = errno;
  if (code != 0) unlink(draft);
  return code;
}

static bool is_standard_output(const struct stat *file) {
  struct stat output;
  return fstat(STDOUT_FILENO, &output) == 0 && output.st_dev == file->st_dev &&
         output.st_ino == file->st_ino;
}

static int replace(const char *path, const char *bytes, size_t length) {
  struct stat old;
  if (stat(path, &old) != 0)
    return errno == ENOENT ? write_and_rename(path, NULL, bytes, length) : errno;
  // The process's own output, a pipe or a device has a reader that a rename would cut off.
  if (is_standard_output(&old)) return write_all(STDOUT_FILENO, bytes, length);
  if (!S_ISREG(old.st_mode)) return write_stream(path, bytes, length);
  char target[PATH_MAX];
  if (access(path, W_OK) != 0 || !realpath(path, target)) return errno;
  return write_and_rename(target, &old, bytes, length);
}

bool file_replace(const char *path, const char *bytes, size_t length, Error *error) {
  int code = replace(path, bytes, length);
  return code == 0 || fail("write", path, code, error);
}
