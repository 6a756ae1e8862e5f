"""What threads, ranks and checkpoints gain or cost."""

from measure import (
    HERE,
    PRELUDE,
    REPRO,
    SCRATCH,
    at_least,
    at_most,
    duration,
    number,
    run,
    seconds_for,
    table,
)
from targets import LOGISTIC, MAHALANOBIS, QUESTIONS, interval, once, release

MPIRUN = HERE.parent / "cluster" / "local-mpirun"
CHEAP = "fn() { {estimate: mean(normal(size = 100))} }"
COVERAGE = (
    f"fn() {{ seen = simulate(of, {QUESTIONS['dp_normal'][0]}); {interval('dp_normal')}.width }}"
)


def grid(resolution: int) -> str:
    return f"confidence_grid(observe(of, seen, R = 200), resolution = {resolution}, {MAHALANOBIS})"


def threads() -> str:
    # A light task may not be slower, but its two times are allowed the noise of measurement.
    heavy, light = 1.8, 0.95
    normal = release("dp_normal")
    cases = [
        ("An experiment of intervals", normal, f"experiment({COVERAGE}, reps = 500)", heavy),
        ("An experiment of means", "", f"experiment({CHEAP}, reps = 3e5)", heavy),
        ("A grid for `dp_normal`, 100 a side", normal, grid(100), heavy),
        ("A grid for `two_normals`, 20 a side", release("two_normals"), grid(20), heavy),
        (f"An interval for `{LOGISTIC}`", release(LOGISTIC), interval(LOGISTIC), heavy),
        ("… `incomes(n = 1e4)`", release("incomes", "1e4"), interval("incomes"), heavy),
        ("… `gdp_normal(n = 1e6)`", release("gdp_normal", "1e6"), interval("gdp_normal"), heavy),
        ("… `linear`", release("linear"), interval("linear"), light),
        ("… `dp_normal`", normal, interval("dp_normal"), light),
        ("A grid for `dp_normal`, 5 a side", normal, grid(5), light),
        ("An experiment of 10 means", "", f"experiment({CHEAP}, reps = 10)", light),
    ]
    rows = []
    for task, setup, work, goal in cases:
        one, two = (seconds_for(setup, work, count) for count in (1, 2))
        rows.append([task, duration(one), duration(two), *at_least(one / two, goal)])
    return table(["Task", "1 thread", "2 threads", "Speed-up", "Goal"], rows)


def on_ranks(ranks: int, setup: str, work: str) -> float:
    timed = f"start = clock(); runs = {work}; print(json({{seconds: clock() - start}}))"
    text = f"{PRELUDE}{setup}; {timed}"
    return run([MPIRUN, str(ranks), REPRO, "--seed", "1", "--threads", "1", "-e", text])["seconds"]


def checkpoint_times(reps: int) -> list[float]:
    """The best times without and with a new checkpoint, taken in turns."""
    file = SCRATCH / "bench.checkpoint"
    times: dict[str, list[float]] = {"none": [], f'"{file}"': []}
    for _ in range(7):
        for path, seconds in times.items():
            work = f"experiment({CHEAP}, reps = {reps}, checkpoint = {path})"
            seconds.append(once("x = 0", work)["seconds"])
            file.unlink(missing_ok=True)
    return [min(seconds) for seconds in times.values()]


def cluster() -> str:
    study = f"experiment({COVERAGE}, reps = 1500)"
    one, two = (min(on_ranks(n, release("dp_normal"), study) for _ in range(2)) for n in (1, 2))
    reps = 300_000
    plain, saved = checkpoint_times(reps)
    rows = [
        ["Efficiency of 2 ranks against 1", f"{duration(one)}, then {duration(two)}"]
        + [number(one / two / 2), ""],
        ["A checkpoint's overhead, in %", f"replicates of {duration(plain / reps)}"]
        + at_most(100 * (saved / plain - 1), 5),
    ]
    for size in 1, 1000, 10000:
        cost = run([MPIRUN, "2", SCRATCH / "handout", str(size), SCRATCH / "bench.checkpoint"])
        rows.append(
            [f"Workers that one coordinator can feed, at {size:,} per batch"]
            + [f"{duration(cost['seconds'])} per batch", number(cost["workers"]), ""]
        )
    return table(["Measure", "From", "Figure", "Goal"], rows)
