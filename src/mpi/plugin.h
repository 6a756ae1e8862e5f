// The one file that is linked with MPI. The program loads it only under mpirun.
#pragma once

#include "study/transport.h"

typedef struct Plugin {
  // Fails if this MPI cannot be called from several threads.
  bool (*start)(Transport *transport);
  void (*finish)(void);
  // Ends every rank.
  void (*abort)(int status);
} Plugin;

#define PLUGIN_FILE "repro-mpi.so"
#define PLUGIN_SYMBOL "REPRO_MPI"

extern const Plugin REPRO_MPI __attribute__((visibility("default")));
