# Usage: Rscript simbarepro.R LIBRARY MODEL SEEDS.csv
# Times one interval and one grid in SimBaRepro, prints them as JSON, and leaves the seeds that it
# used for repro. As in the package's manual, a generating function works on the whole matrix of
# seeds and summarises each row with `apply`.

arguments <- commandArgs(trailingOnly = TRUE)
library(SimBaRepro, lib.loc = arguments[1])

rows <- 200
alpha <- 0.05
tolerance <- 1e-3

normal_seeds <- function(columns) matrix(rnorm(rows * columns), rows)
laplace_seeds <- function(columns) matrix(rexp(rows * columns) - rexp(rows * columns), rows)
moments <- function(x) cbind(apply(x, 1, mean), apply(x, 1, var))

# The bounds, the observed releases and the grids are those of speedup.repro.
cases <- list(
  plain_normal = list(
    seeds = function() normal_seeds(50),
    generate = function(seeds, theta) moments(theta[1] + sqrt(theta[2]) * seeds),
    observed = c(1.12, 0.67), lower = c(-5, 1e-6), upper = c(5, 10),
    grid_lower = c(0.5, 1e-6), grid_upper = c(1.5, 1.5), resolution = 13
  ),
  dp_normal = list(
    seeds = function() cbind(normal_seeds(50), laplace_seeds(2)),
    generate = function(seeds, theta) {
      clamped <- pmin(pmax(theta[1] + sqrt(theta[2]) * seeds[, 1:50], -3), 3)
      moments(clamped) + cbind(0.06 * seeds[, 51], 0.36 * seeds[, 52])
    },
    observed = c(1.12, 1.07), lower = c(-5, 1e-6), upper = c(5, 10),
    grid_lower = c(0, 1e-6), grid_upper = c(2, 5), resolution = 20
  ),
  two_normals = list(
    seeds = function() normal_seeds(200),
    generate = function(seeds, theta) {
      cbind(
        moments(theta[1] + sqrt(theta[3]) * seeds[, 1:100]),
        moments(theta[2] + sqrt(theta[3]) * seeds[, 101:200])
      )
    },
    observed = c(-0.1, 1.05, 0.1, 0.9), lower = c(-0.5, -0.5, 1e-6), upper = c(0.5, 0.5, 2),
    grid_lower = c(-0.5, -0.5, 1e-6), grid_upper = c(0.5, 0.5, 2), resolution = 10
  )
)

processor_seconds <- function(expression) sum(system.time(expression)[1:2])

case <- cases[[arguments[2]]]
set.seed(1)
seeds <- round(case$seeds(), 9)
write.csv(seeds, arguments[3], row.names = FALSE)

interval_seconds <- processor_seconds(
  interval <- get_CI(
    alpha, case$lower, case$upper, 1, seeds, case$generate, case$observed, tolerance
  )
)
grid_seconds <- processor_seconds(
  grid <- confidence_grid(
    alpha, case$grid_lower, case$grid_upper, seeds, case$generate, case$observed, tolerance,
    case$resolution
  )
)
cat(sprintf(
  '{"interval": %g, "grid": %g, "lower": %g, "upper": %g, "cells": %g}\n',
  interval_seconds, grid_seconds, interval[1], interval[2], sum(grid$ind_array)
))
