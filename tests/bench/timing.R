# As in timing.repro, but work that takes over 0.2 s is timed once.
seconds_for <- function(work) {
  work <- compiler::cmpfun(work)
  now <- function() as.numeric(Sys.time())
  best <- Inf
  for (round in 1:3) {
    calls <- 0
    start <- now()
    while (calls == 0 || now() - start < 0.02) {
      batch <- max(1, ceiling(calls / 4))
      for (i in seq_len(batch)) work()
      calls <- calls + batch
    }
    best <- min(best, (now() - start) / calls)
    if (best > 0.2) break
  }
  best
}
