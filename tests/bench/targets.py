"""Single-threaded speed, beside SimBaRepro, R, NumPy and hand-written C."""

import os
import pty
import re
import sys
import time

from measure import (
    HERE,
    PRELUDE,
    REPRO,
    SCRATCH,
    Command,
    Run,
    at_least,
    at_most,
    code,
    duration,
    number,
    run,
    script,
    seconds_for,
    table,
)

LOGISTIC = "logistic_regression"
MAHALANOBIS = 'depth = "mahalanobis"'

# Each model's true parameters, and the one that its interval is for.
QUESTIONS = {
    "plain_normal": ("{mu: 1, sigma2: 1}", "mu"),
    "dp_normal": ("{mu: 1, sigma2: 1}", "mu"),
    "two_normals": ("{mu1: 0, mu2: 0.1, sigma2: 1}", "mu1"),
    "gdp_normal": ("{mu: 1, sigma: 1}", "mu"),
    "linear": ("{slope: 0.4, intercept: -0.5, mu: 0.5, tau: 1, sigma: 0.5}", "slope"),
    LOGISTIC: ("{slope: 2, intercept: 0.5, log_a: -0.7, log_b: -0.7}", "slope"),
    "incomes": ("{mu: 0.5, sigma: 1}", "mu"),
}


def release(model: str, size: str = "") -> str:
    """Code that binds a model to `of`, and a release from it to `seen`."""
    return f"of = {model}({size}); seen = simulate(of, {QUESTIONS[model][0]})"


def interval(model: str, options: str = MAHALANOBIS, rows: int = 200) -> str:
    """An expression for an interval, from drawing the seeds onward."""
    target = QUESTIONS[model][1]
    return f'confidence_interval(observe(of, seen, R = {rows}), "{target}", {options})'


def once(setup: str, work: str, threads: int = 1) -> Run:
    timed = f"start = clock(); result = {work}; print(json({{seconds: clock() - start}}))"
    return code(f"{setup}; {timed}", threads)


def simbarepro() -> str:
    rows = []
    for model in "dp_normal", "plain_normal", "two_normals":
        seeds = SCRATCH / f"{model}.csv"
        theirs = run(["Rscript", "simbarepro.R", SCRATCH / "library", model, seeds])
        ours = script("speedup.repro", f"model={model}", f"seeds={seeds}")
        answers = {
            "interval": [f"{side['lower']:.3f} to {side['upper']:.3f}" for side in (theirs, ours)],
            "grid": [f"{side['cells']:.0f} cells" for side in (theirs, ours)],
        }
        for call, (their_answer, our_answer) in answers.items():
            rows.append(
                [f"`{model}`, {call}", their_answer, our_answer]
                + [duration(theirs[call]), duration(ours[call])]
                + at_least(theirs[call] / ours[call], 3000)
            )
    header = ["Question", "SimBaRepro's answer", "Ours", "Its time", "Ours", "Speed-up", "Goal"]
    return table(header, rows)


def evaluation() -> str:
    rows = []
    for model in "gdp_normal", "linear", "dp_normal", "masked", "thresholds", "incomes":
        times = run([SCRATCH / "evaluation", model])
        goal = 1.5 if model in ("gdp_normal", "linear") else 2
        rows.append(
            [f"`{model}`", *(duration(times[part]) for part in ("fused", "repro", "depth"))]
            + at_most(times["repro"] / times["fused"], goal)
        )
    return table(["Model", "Fused C", "repro", "Of which the depth", "Ratio", "Goal"], rows)


def heavy() -> str:
    generate = run(["Rscript", "yardsticks.R", "logistic"])["seconds"]
    slope = once(release(LOGISTIC), interval(LOGISTIC))["seconds"]
    rnorm = run(["Rscript", "yardsticks.R", "rnorm"])["seconds"]
    million = once(release("gdp_normal", "1e6"), interval("gdp_normal"))
    default = once(release("gdp_normal", "1e6"), 'confidence_interval(observe(of, seen), "mu")')
    rows = [
        [f"`{LOGISTIC}`: an interval, in evaluations by R ({duration(generate)} each)"]
        + [duration(slope), *at_most(slope / generate, 20)],
        [f"`gdp_normal(n = 1e6)`: an interval, over `rnorm` for its seeds ({duration(rnorm)})"]
        + [duration(million["seconds"]), *at_most(million["seconds"] / rnorm, 0.5)],
        ["Its peak memory, in MiB", "", *at_most(million.mebibytes, 1024)],
        ["The same with default settings", duration(default["seconds"])]
        + at_most(default.mebibytes, 2048),
    ]
    return table(["Measure", "Time", "Figure", "Goal"], rows)


def default_depth() -> str:
    rows = []
    for model in "plain_normal", "dp_normal", "gdp_normal", "two_normals", "linear", "incomes":
        # A search's length varies with the release, so this averages over twenty.
        trial = f"fn() {{ seen = simulate(of, {QUESTIONS[model][0]}); %s.width }}"
        plain, default = (
            seconds_for(release(model), f"experiment({trial % interval(model, depth)}, reps = 20)")
            / 20
            for depth in (MAHALANOBIS, 'depth = "auto"')
        )
        rows.append(
            [f"`{model}`", duration(plain), duration(default), *at_most(default / plain, 3)]
        )
    return table(["Model", "Mahalanobis", "Default", "Ratio", "Goal"], rows)


def study() -> str:
    ours = min((script("histogram_study.repro") for _ in range(3)), key=lambda r: r["seconds"])
    rows = [["repro", number(ours["error"]), duration(ours["seconds"]), "", ""]]
    for way, goal in ("loop", 5), ("vectorised", 2):
        theirs = run([sys.executable, "histogram_study.py", way])
        rows.append(
            [f"NumPy, {way}", number(theirs["error"]), duration(theirs["seconds"])]
            + at_least(theirs["seconds"] / ours["seconds"], goal)
        )
    return table(["Version", "Mean error found", "Time", "Over repro's", "Goal"], rows)


def through_repl(text: str) -> float:
    """Types the text at a pseudo-terminal, and reads the `seconds` that it prints."""
    child, terminal = pty.fork()
    if child == 0:
        os.chdir(HERE)
        alone = {"HOME": str(SCRATCH), "TERM": "dumb"}
        os.execve(REPRO, ["repro", "--seed", "1", "--threads", "1"], alone)
    os.write(terminal, f"{text}\n".encode())
    screen = b""
    while not (found := re.search(rb'"seconds": ?([0-9.e-]+)\}|error: ', screen)):
        screen += os.read(terminal, 4096)
    os.close(terminal)
    os.waitpid(child, 0)
    return float(found[1])


def start_up(commands: list[Command]) -> list[float]:
    """The best of 200 runs of each command, taken in turns."""
    best = [float("inf")] * len(commands)
    silence = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    for _ in range(200):
        for index, command in enumerate(commands):
            start = time.perf_counter()
            child = os.posix_spawn(command[0], tuple(command), os.environ, file_actions=silence)
            os.waitpid(child, 0)
            best[index] = min(best[index], time.perf_counter() - start)
    return best


def interfaces() -> str:
    setup, work = release("dp_normal"), interval("dp_normal")
    scripted = seconds_for(setup, work)
    timed = f"print(json({{seconds: seconds_for(fn() {{ {work} }})}}))"
    typed = through_repl(f"{PRELUDE}{setup}\n{timed}")
    embedded = run([SCRATCH / "client", PRELUDE + setup, work])["seconds"]
    empty, ours = start_up([[SCRATCH / "empty"], [REPRO, "-e", "1"]])
    rows = [
        [f"An interval {where}", duration(seconds), f"in a script: {duration(scripted)}"]
        + [number(seconds / scripted), ""]
        for where, seconds in (("in the REPL", typed), ("through the C API", embedded))
    ]
    rows.append(
        ["`repro -e 1`", duration(ours), f"an empty program: {duration(empty)}"]
        + at_most(ours / empty, 2)
    )
    return table(["Task", "Time", "Beside", "Ratio", "Goal"], rows)
