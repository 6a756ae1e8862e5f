// The program as one of the ranks that mpirun starts. Without mpirun, none of this does anything.
#pragma once

#include "console.h"
#include "interp/session.h"
#include "mpi/plugin.h"

// Zero-initialise before use.
typedef struct Job {
  const Plugin *plugin; // NULL without mpirun
  Cluster cluster;
} Job;

// Joins the other ranks, and from then on lets only rank 0's console speak.
bool job_start(Job *job, Console *console, Error *error);

// The threads to use when the user names no number: this rank's share of the machine.
int job_default_threads(void);

// Waits for the other ranks, and gives the status to exit with. If any rank has failed, its error
// is reported once and every rank is ended.
int job_finish(Job *job, Console *console, int status);
