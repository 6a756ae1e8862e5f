"""How processor time and memory grow when a job grows tenfold, under caps on both."""

import os
import pty
import subprocess
import threading
from typing import Callable, NamedTuple

from measure import HERE, PRELUDE, REPRO, SCRATCH, duration, number, reap, table
from targets import interval, release

SCRIPT, DATA, USAGE = (SCRATCH / f"growth.{ending}" for ending in ("repro", "data", "usage"))
CAPPED = ["prlimit", f"--as={2 << 30}", "timeout", "--foreground", "60"]
METERED = ["time", "-f", "%M", "-o", str(USAGE)]
COMMAND = [*CAPPED, *METERED, str(REPRO), "--seed", "1", "--threads", "1"]
TRIAL = "fn(k = 1) { {x: mean(normal(size = 100))} }"


class Cost(NamedTuple):
    seconds: float
    mebibytes: float


def cost_of(child: "subprocess.Popen[bytes]") -> Cost:
    """The memory comes from `time`, since a child of Python starts with Python's peak."""
    usage = reap(child)
    return Cost(usage.ru_utime + usage.ru_stime, float(USAGE.read_text()) / 1024)


def of_script(text: str) -> Cost:
    SCRIPT.write_text(PRELUDE.replace('import "', f'import "{HERE}/') + text)
    return cost_of(subprocess.Popen([*COMMAND, str(SCRIPT)], stdout=subprocess.DEVNULL))


def of_intervals(model: str, records: int, rows: int, count: int) -> Cost:
    work = interval(model, 'depth = "auto"', rows)
    return of_script(f"{release(model, str(records))}; for i in 1:{count} {{ x = {work} }}")


def of_resuming(reps: int) -> Cost:
    DATA.unlink(missing_ok=True)
    text = f'x = experiment({TRIAL}, {{k: 1:100}}, reps = %d, checkpoint = "{DATA}")'
    of_script(text % (reps // 200))
    return of_script(text % (reps // 100))


def of_reading(rows: int) -> Cost:
    of_script(f'write_csv({{id: 1:{rows}, x: normal(size = {rows})}}, "{DATA}")')
    return of_script(f'x = read_csv("{DATA}")')


def chain(lines: int) -> str:
    """Statements that each bind a new name, from the one before."""
    return "\n".join(f"v{i + 1} = v{i} + 1" for i in range(lines))


def of_typing(statements: int) -> Cost:
    """Definitions, draws, printed values and errors, typed at a pseudo-terminal."""
    kinds = ["fn f(x) { x + %d }", "y = normal(%d, size = 100)", "f(%d)", "missing + %d"]
    terminal, far_end = pty.openpty()
    alone = {"PATH": os.environ["PATH"], "HOME": str(SCRATCH), "TERM": "dumb"}
    child = subprocess.Popen(COMMAND, stdin=far_end, stdout=far_end, stderr=far_end, env=alone)
    typist = threading.Thread(target=answer_prompts, args=(terminal, kinds, statements))
    typist.daemon = True
    typist.start()
    cost = cost_of(child)
    typist.join()
    os.close(far_end)
    os.close(terminal)
    return cost


def answer_prompts(terminal: int, kinds: list[str], statements: int) -> None:
    for i in range(statements + 1):
        while not os.read(terminal, 4096).endswith(b"> "):
            pass
        os.write(terminal, f"{kinds[i % len(kinds)] % i}\n".encode() if i < statements else b"\4")


CASES: list[tuple[str, int, Callable[[int], Cost]]] = [
    ("Records, of `incomes`", 200, lambda n: of_intervals("incomes", n, 200, 2)),
    ("Records, of `gdp_normal`", 100_000, lambda n: of_intervals("gdp_normal", n, 200, 1)),
    ("R", 999, lambda n: of_intervals("dp_normal", 50, n, 5)),
    ("Replicates", 200_000, lambda n: of_script(f"x = experiment({TRIAL}, reps = {n})")),
    ("Settings", 100_000, lambda n: of_script(f"x = experiment({TRIAL}, {{k: 1:{n}}}, 1)")),
    ("Replicates, half from a checkpoint", 200_000, of_resuming),
    ("Rows of a CSV file", 200_000, of_reading),
    ("Lines of a script", 50_000, lambda n: of_script(f"v0 = 0\n{chain(n)}")),
    ("Lines of one function", 5000, lambda n: of_script(f"fn f(v0) {{ {chain(n)} }}; f(0)")),
    (
        "Lines of one model",
        5000,
        lambda n: of_script(
            f"model m() {{ param v0; {chain(n)}; release y = normal(v{n}) }}\n"
            "simulate(m(), {v0: 0})"
        ),
    ),
    ("Statements in the REPL", 10_000, of_typing),
]


def growth() -> str:
    rows = []
    for name, size, measure in CASES:
        usual, tenfold = measure(size), measure(10 * size)
        rows.append(
            [name, f"{size:,}", duration(usual.seconds), duration(tenfold.seconds)]
            + [number(usual.mebibytes), number(tenfold.mebibytes)]
        )
    return table(["What grows", "Size", "Time", "At ten times", "MiB", "At ten times"], rows)
