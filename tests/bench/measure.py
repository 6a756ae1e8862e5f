"""Runs the programs that the benchmarks compare, and lays out what they report."""

import json
import os
import resource
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence, Union

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("BUILD", "build")).resolve()
SCRATCH = BUILD / "tests" / "bench"
REPRO = BUILD / "repro"
PRELUDE = 'import "models.repro"\nimport "timing.repro"\n'

Command = Sequence[Union[str, Path]]


@dataclass(frozen=True)
class Run:
    """A finished process."""

    output: str
    mebibytes: float

    def __getitem__(self, figure: str) -> float:
        """A figure from the JSON on the last line of the output."""
        return float(json.loads(self.output.splitlines()[-1])[figure])


def reap(child: "subprocess.Popen[bytes]") -> resource.struct_rusage:
    """Waits for a process that must succeed, and gives what it used."""
    usage: resource.struct_rusage
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != 0:
        raise subprocess.CalledProcessError(child.returncode, child.args)
    return usage


def run(command: Command) -> Run:
    """Runs a command in this folder, with any BLAS held to one thread."""
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
    with tempfile.TemporaryFile("w+") as output:
        child = subprocess.Popen(command, cwd=HERE, env=environment, stdout=output)
        usage = reap(child)
        output.seek(0)
        return Run(output.read(), usage.ru_maxrss / 1024)


def script(name: str, *arguments: str, threads: int = 1) -> Run:
    return run([REPRO, "--seed", "1", "--threads", str(threads), name, *arguments])


def code(text: str, threads: int = 1) -> Run:
    """Runs code with the shared models and `seconds_for` in scope."""
    return script("-e", PRELUDE + text, threads=threads)


def seconds_for(setup: str, work: str, threads: int = 1) -> float:
    text = f"{setup}\nprint(json({{seconds: seconds_for(fn() {{ {work} }})}}))"
    return code(text, threads)["seconds"]


def number(value: float) -> str:
    """To three significant digits."""
    return f"{float(f'{value:.3g}'):,.10g}"


def duration(seconds: float) -> str:
    for unit, size in ("s", 1.0), ("ms", 1e-3), ("µs", 1e-6):
        if seconds >= size:
            return f"{number(seconds / size)} {unit}"
    return f"{number(seconds / 1e-9)} ns"


def at_least(value: float, goal: float) -> list[str]:
    """The two cells that judge a figure."""
    return [number(value), f"≥ {goal:,}" + ("" if value >= goal else ", **missed**")]


def at_most(value: float, goal: float) -> list[str]:
    return [number(value), f"≤ {goal:,}" + ("" if value <= goal else ", **missed**")]


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in [header, *rows]]
    lines.insert(1, "|" + "---|" * len(header))
    return "\n".join(lines)
