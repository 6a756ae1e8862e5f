#include "job.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <omp.h>
#include <stdio.h>
#include <unistd.h>

#include "study/digest.h"

// A count that Open MPI's mpirun gives each rank; 1 without it.
static long launch_count(const char *variable) {
  const char *text = getenv(variable);
  long count = text ? strtol(text, NULL, 10) : 1;
  return count > 1 ? count : 1;
}

// The plug-in lies beside the program in the build folder, and under lib/ once installed.
static bool find_plugin(char path[PATH_MAX]) {
  static const char *const FOLDERS[] = {".", "../lib/repro"};
  char program[PATH_MAX];
  if (!realpath("/proc/self/exe", program)) return false;
  const char *home = dirname(program);
  for (size_t i = 0; i < COUNT_OF(FOLDERS); i++)
    if (snprintf(path, PATH_MAX, "%s/%s/" PLUGIN_FILE, home, FOLDERS[i]) < PATH_MAX &&
        access(path, F_OK) == 0)
      return true;
  return false;
}

static bool load_plugin(const Plugin **plugin, Error *error) {
  char path[PATH_MAX];
  if (!find_plugin(path)) {
    error_set(error, "this repro was built without MPI, so its ranks cannot share the work");
    return error_help(error, "install Open MPI (on Debian, libopenmpi-dev), and build it again");
  }
  // Global, because Open MPI's own plug-ins look for its symbols.
  void *library = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
  *plugin = library ? dlsym(library, PLUGIN_SYMBOL) : NULL;
  return *plugin || error_set(error, "could not load MPI: %s", dlerror());
}

bool job_start(Job *job, Console *console, Error *error) {
  if (launch_count("OMPI_COMM_WORLD_SIZE") == 1) return true;
  if (!load_plugin(&job->plugin, error)) return false;
  bool threaded = job->plugin->start(&job->cluster.transport);
  console->cluster = &job->cluster;
  return threaded || error_set(error, "this MPI library lacks MPI_THREAD_MULTIPLE");
}

// OpenMP counts the cores that this rank is bound to, which may be all of the machine's.
int job_default_threads(void) {
  long threads = omp_get_max_threads();
  long neighbours = launch_count("OMPI_COMM_WORLD_LOCAL_SIZE");
  if (neighbours == 1 || getenv("OMP_NUM_THREADS")) return (int)threads;
  return (int)size_max(1, size_min(threads, sysconf(_SC_NPROCESSORS_ONLN) / neighbours));
}

int job_finish(Job *job, Console *console, int status) {
  if (!job->plugin) return status;
  Cluster *cluster = &job->cluster;
  Control control = console_control(console, 1);
  Error error;
  if (status == 0 && !cluster_meet(cluster, digest_string(0, "end"), &control, &error)) {
    console_report(console, &error);
    status = 1;
  }
  if (status != 0 && cluster_leads(cluster)) job->plugin->abort(status);
  // After an error, rank 0 reports it and ends the job while this rank waits.
  if (status != 0)
    for (;;) pause();
  uint64_t done = 0;
  if (!cluster_share_word(cluster, &done, &control, &error)) job->plugin->abort(1);
  job->plugin->finish();
  cluster_free(cluster);
  return status;
}
