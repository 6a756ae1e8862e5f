// MPI's default error handler ends the job, so no call here returns a failure.
#include "plugin.h"

#include <mpi.h>

static void send_message(void *context, int to, int tag, const char *bytes, size_t length) {
  (void)context;
  MPI_Send(bytes, (int)length, MPI_BYTE, to, tag, MPI_COMM_WORLD);
}

// A probe that finds nothing then makes MPI read its connections, so a second one may succeed.
static bool peek_message(void *context, int tag, int *from, size_t *length) {
  (void)context;
  int found = 0;
  MPI_Status status;
  for (int probe = 0; probe < 2 && !found; probe++)
    MPI_Iprobe(MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &found, &status);
  if (!found) return false;
  int count = 0;
  MPI_Get_count(&status, MPI_BYTE, &count);
  *from = status.MPI_SOURCE;
  *length = (size_t)count;
  return true;
}

static void receive_message(void *context, int from, int tag, char *bytes, size_t length) {
  (void)context;
  MPI_Recv(bytes, (int)length, MPI_BYTE, from, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static bool start(Transport *transport) {
  int level = 0;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
  *transport = (Transport){.send = send_message, .peek = peek_message, .receive = receive_message};
  MPI_Comm_rank(MPI_COMM_WORLD, &transport->rank);
  MPI_Comm_size(MPI_COMM_WORLD, &transport->size);
  return level == MPI_THREAD_MULTIPLE;
}

static void finish(void) { MPI_Finalize(); }

static void abort_job(int status) { MPI_Abort(MPI_COMM_WORLD, status); }

const Plugin REPRO_MPI = {start, finish, abort_job};
