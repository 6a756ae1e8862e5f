// How the processes of a job exchange bytes. The host supplies it, so the library needs no MPI.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { TRANSPORT_MAX_MESSAGE = 1 << 30 };

// Any thread may call these. Messages with one sender, receiver and tag arrive in order. None can
// fail: a broken connection ends the whole job.
typedef struct Transport {
  int rank, size;
  void *context;
  void (*send)(void *context, int to, int tag, const char *bytes, size_t length);
  // Whether a message with this tag has come from any rank. Does not wait.
  bool (*peek)(void *context, int tag, int *from, size_t *length);
  // Takes the message that `peek` found.
  void (*receive)(void *context, int from, int tag, char *bytes, size_t length);
} Transport;
