# Usage: Rscript yardsticks.R logistic|rnorm
# Prints, as JSON, the processor time that plain R needs for one step of a heavy model.

rows <- 200

# Minimises the logistic loss plus sum(coef^2) / 2 + sum(tilt * coef) by Newton's method.
private_logistic <- function(x, y, tilt) {
  design <- cbind(1, x)
  coef <- c(0, 0)
  repeat {
    fitted <- plogis(c(design %*% coef))
    gradient <- c(crossprod(design, fitted - y)) + coef + tilt
    step <- solve(crossprod(design * (fitted * (1 - fitted)), design) + diag(2), gradient)
    size <- max(abs(step))
    coef <- coef - step / max(size, 1)
    if (size < 1e-12) return(coef)
  }
}

# One evaluation of the model `logistic_regression` in models.repro: all rows, at one theta.
time_logistic <- function(n = 500) {
  covariate_seeds <- matrix(runif(rows * n), rows)
  response_seeds <- matrix(runif(rows * n), rows)
  noise <- matrix(rexp(rows * 4) - rexp(rows * 4), rows)
  generate <- function(slope, intercept, a, b) {
    z <- qbeta(covariate_seeds, a, b)
    x <- 2 * z - 1
    y <- response_seeds < plogis(intercept + slope * x)
    coef <- sapply(1:rows, function(i) private_logistic(x[i, ], y[i, ], 2 * noise[i, 1:2]))
    cbind(t(coef), cbind(rowMeans(z), rowMeans(z^2)) + 5 / n * noise[, 3:4])
  }
  min(replicate(3, sum(system.time(generate(2, 0.5, exp(-0.7), exp(-0.7)))[1:2])))
}

# The 2e8 seeds of a million records, a row at a time.
time_rnorm <- function() sum(system.time(for (row in 1:rows) rnorm(1e6))[1:2])

set.seed(1)
step <- commandArgs(trailingOnly = TRUE)
seconds <- switch(step, logistic = time_logistic(), rnorm = time_rnorm())
cat(sprintf('{"seconds": %g}\n', seconds))
