#include "interp/ranks.h"

#include "interp/session.h"
#include "io/file.h"
#include "study/digest.h"

Cluster *ranks_cluster(const Interp *interp) {
  return interp->is_worker ? NULL : interp->session->options.cluster;
}

bool ranks_write_file(Interp *interp, const char *path, const char *bytes, size_t length) {
  Cluster *cluster = ranks_cluster(interp);
  uint64_t written = 0;
  return cluster_meet(cluster, digest_string(0, "write"), &interp->control, &interp->error) &&
         (!cluster_leads(cluster) || file_replace(path, bytes, length, &interp->error)) &&
         cluster_share_word(cluster, &written, &interp->control, &interp->error);
}
