"""Every feature at a small and a large size, beside R where R has it."""

import json
from dataclasses import dataclass
from functools import partial
from typing import Callable

from measure import SCRATCH, code, duration, number, run, seconds_for, table


@dataclass(frozen=True)
class Case:
    """Work at a size `n`, in our language and in R. The setups are not timed."""

    name: str
    sizes: tuple[int, int]
    work: str
    r_work: str = ""
    setup: str = ""
    r_setup: str = ""
    by_evaluation: bool = False  # the work is a search, and what counts is one of its evaluations


# Each family's draw with `t` as a parameter, R's suffix for it, and R's arguments at t = 2.
FAMILIES = [
    ("normal(t, 1", "norm", "2, 1"),
    ("laplace(t, 1", "", ""),
    ("uniform(0, t", "unif", "0, 2"),
    ("exponential(t", "exp", "2"),
    ("lognormal(0, t / 2", "lnorm", "0, 1"),
    ("weibull(t", "weibull", "2"),
    ("cauchy(t, 1", "cauchy", "2, 1"),
    ("logistic(t, 1", "logis", "2, 1"),
    ("gamma(t", "gamma", "2"),
    ("chi_squared(t", "chisq", "2"),
    ("beta(t, 3", "beta", "2, 3"),
    ("fisher_f(t, 10", "f", "2, 10"),
    ("student_t(t", "t", "2"),
    ("bernoulli(t / 5", "binom", "1, 0.4"),
    ("binomial(30, t / 5", "binom", "30, 0.4"),
    ("poisson(t", "pois", "2"),
    ("geometric(t / 5", "geom", "0.4"),
    ("negative_binomial(3, t / 5", "nbinom", "3, 0.4"),
    ("discrete_laplace(0, t", "", ""),
    ("discrete_gaussian(0, t", "", ""),
    ("categorical([1, t, 3]", "", ""),
]
TEST = 'p_value(fit, {t: [2.1, 2.2]}, depth = "mahalanobis")'


def fit(body: str) -> str:
    """A fit of a model with one parameter, `t`, at 2."""
    return (
        f"model of() {{ param t in [1, 4]\n{body} }}\n"
        "fit = observe(of(), simulate(of(), {t: 2}), R = 200)"
    )


def draws() -> list[Case]:
    cases = [
        Case(
            f"`{call.split('(')[0]}`",
            (10, 100_000),
            f"{call}, size = n)",
            suffix and f"r{suffix}(n, {arguments})",
            "t = 2",
        )
        for call, suffix, arguments in FAMILIES
    ]
    sizes, weights = (3, 100), "w = 1:n"
    covariance = "w = 1:n; s = diag(w) + 1"
    return cases + [
        Case("`multinomial`", sizes, "multinomial(1000, w)", "rmultinom(1, 1000, 1:n)", weights),
        Case("`dirichlet`", sizes, "dirichlet(w)", "g <- rgamma(n, 1:n); g / sum(g)", weights),
        Case(
            "`multivariate_normal`",
            sizes,
            "multivariate_normal(w, s)",
            "w + rnorm(n) %*% chol(s)",
            covariance,
            covariance,
        ),
    ]


def families() -> list[Case]:
    return [
        Case(
            f"`{call.split('(')[0]}`",
            (10, 1000),
            TEST,
            suffix and f"rowMeans(pmin(abs(q{suffix}(u, {arguments})), 20))",
            fit(f"release y = normal(mean(pmin(abs({call}, size = n)), 20)), 0.01)"),
            "u <- matrix(runif(200 * n), 200)",
            by_evaluation=True,
        )
        for call, suffix, arguments in FAMILIES
    ]


def mechanisms() -> list[Case]:
    data = 'x = normal(t, 1, size = n); budget = privacy("replace", epsilon = 1)\nrelease y = '
    calls = [
        "laplace_mechanism(mean(x), 1, 10)",
        "gaussian_mechanism(mean(x), 1, mu = 10)",
        "tulap_mechanism(sum(x > 2), 1)",
        "mean(randomized_response(1 + (x > 2), 1, 2))",
        "exponential_mechanism(histogram(x, 8, 0, 4), 1, 1)",
        "noisy_max(histogram(x, 8, 0, 4), 1, 1)",
        "permute_and_flip(histogram(x, 8, 0, 4), 1, 1)",
        "k_norm_mechanism(moments(x), 1, 10)",
        "redraw_in_range(mean(x), 0, 4, scale = 0.1)",
        "suppress(laplace(histogram(x, 4, 0, 4), 2), 3)",
        "private_count(x > 2, budget)",
        "private_sum(x, 0, 4, budget)",
        "private_mean(x, 0, 4, budget)",
        'mean_with_private_count(x, 0, 4, privacy("add_remove", epsilon = 1)).mean',
        "private_variance(x, 0, 4, budget)",
        "private_histogram(x, 8, 0, 4, budget)",
        "private_quantile(x, 0.5, 0, 4, budget)",
        "sample_and_aggregate(x, median, 10, 0, 4, budget)",
        "private_linear_regression(x, normal(x, 1), [0, 4], [-2, 6], budget).coef",
        "private_logistic_regression(clamp(x - 2, -1, 1), bernoulli(expit(x - 2)), budget)",
        "perturbed_histogram(expit(x - 2), 8, 1).probs",
        "perturbed_series(expit(x - 2), 4, 1).coefficients",
    ]
    return [
        Case(
            f"`{call.removeprefix('mean(').split('(')[0]}`",
            (100, 2000),
            TEST,
            setup=fit(data + call),
            by_evaluation=True,
        )
        for call in calls
    ]


def depths() -> list[Case]:
    """Here `n` is R. The depths in R are those of the package ddalpha, which SimBaRepro uses."""
    setup = "fit = observe(gdp_normal(), [1.1, 0.8], R = n)"
    own = "fn(s, cloud, theta) { d = s - col_means(cloud); -sum(d * solve(cov(cloud), d)) }"
    kinds = [
        ("Default", '"auto"', ""),
        ("Mahalanobis", '"mahalanobis"', "depth.Mahalanobis(x, x)"),
        ("Spatial", '"spatial"', "depth.spatial(x, x)"),
        ("Halfspace", '"halfspace"', "depth.halfspace(x, x, exact = TRUE)"),
        ("Simplicial", '"simplicial"', "depth.simplicial(x, x, exact = TRUE)"),
        ("Mahalanobis, written in the language", own, "mahalanobis(x, colMeans(x), cov(x))"),
    ]
    return [
        Case(
            name,
            (99, 499),
            f"p_value(fit, {{mu: 0.9}}, depth = {depth})",
            r_work,
            setup,
            "suppressMessages(library(ddalpha)); x <- matrix(rnorm(2 * n + 2), n + 1)",
            by_evaluation=True,
        )
        for name, depth, r_work in kinds
    ]


def scripts() -> list[Case]:
    sizes, vector, r_vector = (100, 1_000_000), "x = uniform(size = n)", "x <- runif(n)"
    file = f'"{SCRATCH / "sweep.csv"}"'
    frame = "t = table({id: 1:n, group: poisson(9, size = n), x: normal(size = n)})"
    r_frame = "t <- data.frame(id = 1:n, group = rpois(n, 9), x = rnorm(n))"
    loops = [
        ("A loop that adds", "s = 0; for i in 1:n { s = s + i * 0.5 }", "s <- s + i * 0.5"),
        ("A loop that stores", "y = x; for i in 1:n { y[i] = x[i] + 1 }", "y[i] <- x[i] + 1"),
        ("A loop that calls", "s = 0; for i in 1:n { s = add(s, i) }", "s <- add(s, i)"),
        ("A loop that draws", "s = 0; for i in 1:n { s = s + normal() }", "s <- s + rnorm(1)"),
    ]
    cases = [
        Case(
            name,
            sizes,
            work,
            f"s <- 0; y <- x; for (i in 1:n) {step}",
            f"{vector}; fn add(a, b) {{ a + b }}",
            f"{r_vector}; add <- function(a, b) a + b",
        )
        for name, work, step in loops
    ]
    for work in "sum(2 * x + x^2)", "log(exp(x))", "var(x)", "sort(x)", "median(x)", "qnorm(x)":
        cases.append(Case(f"`{work}`", sizes, work, work, vector, r_vector))
    sizes = (100, 100_000)
    normal = "fit = observe(dp_normal(), [1.12, 1.07], R = 200)"
    return cases + [
        Case(
            "`experiment`",
            sizes,
            "experiment(fn() { {x: mean(normal(size = 10))} }, reps = n)",
            "replicate(n, c(x = mean(rnorm(10))))",
        ),
        Case(
            "`summarize`",
            sizes,
            'summarize(t, by = "group")',
            "lapply(t[-2], tapply, t$group, function(x) c(mean(x), sd(x)))",
            frame,
            r_frame,
        ),
        Case(
            "`write_csv`", sizes, f"write_csv(t, {file})", f"write.csv(t, {file})", frame, r_frame
        ),
        Case(
            "`read_csv`",
            sizes,
            f"read_csv({file})",
            f"read.csv({file})",
            f"{frame}; write_csv(t, {file})",
            f"{r_frame}; write.csv(t, {file}, row.names = FALSE)",
        ),
        Case("`confidence_grid`", (10, 100), "confidence_grid(fit, resolution = n)", "", normal),
        Case("`simulate`", sizes, "simulate(dp_normal(), {mu: 1, sigma2: 1}, reps = n)"),
    ]


def our_seconds(case: Case, size: int) -> float:
    setup = f"n = {size}\n{case.setup}"
    if not case.by_evaluation:
        return seconds_for(setup, case.work)
    each = f"seconds_per_evaluation(fn() {{ {case.work} }})"
    return code(f"{setup}\nprint(json({{seconds: {each}}}))")["seconds"]


def r_seconds(cases: list[Case]) -> list[float]:
    """Times every case at both sizes in one R process; 0 where R has no such work."""
    lines = ['source("timing.R")']
    for case in cases:
        for size in case.sizes:
            timed = f"{case.r_setup or 0}; cat(seconds_for(function() {{ {case.r_work} }}), '')"
            lines.append(f"n <- {size}; invisible({{ {timed} }})" if case.r_work else "cat(0, '')")
    path = SCRATCH / "sweep.R"
    path.write_text("\n".join(lines))
    return [json.loads(word) for word in run(["Rscript", path]).output.split()]


def sweep(make_cases: Callable[[], list[Case]]) -> str:
    cases = make_cases()
    theirs = iter(r_seconds(cases))
    rows = []
    for case in cases:
        row = [case.name]
        for size in case.sizes:
            ours, yardstick = our_seconds(case, size), next(theirs)
            row += [f"{size:,}", duration(ours), number(yardstick / ours) if yardstick else ""]
        rows.append(row)
    return table(["Feature"] + ["Size", "Time", "R's over ours"] * 2, rows)


PARTS: dict[str, Callable[[], str]] = {
    make_cases.__name__: partial(sweep, make_cases)
    for make_cases in (draws, families, mechanisms, depths, scripts)
}
