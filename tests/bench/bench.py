"""Usage: bench.py [PART ...]. Prints each part's table, and puts it in docs/performance.md."""

import re
import sys
from typing import Callable

import growth
import parallel
import sweep
import targets
from measure import HERE

PAGE = HERE.parents[1] / "docs" / "performance.md"

PARTS: dict[str, Callable[[], str]] = {
    "simbarepro": targets.simbarepro,
    "evaluation": targets.evaluation,
    "heavy": targets.heavy,
    "depth": targets.default_depth,
    "study": targets.study,
    "interfaces": targets.interfaces,
    "threads": parallel.threads,
    "cluster": parallel.cluster,
    "growth": growth.growth,
    **sweep.PARTS,
}


def publish(part: str, table: str) -> None:
    """Replaces the table that follows the part's marker."""
    marker = f"<!-- make bench PARTS={part} -->\n"
    page, found = re.subn(
        re.escape(marker) + r"(\n(\|.*\n)+)?", lambda _: f"{marker}\n{table}\n", PAGE.read_text()
    )
    if found != 1:
        sys.exit(f"{PAGE} needs one line {marker}")
    PAGE.write_text(page)


def main() -> None:
    chosen = sys.argv[1:] or list(PARTS)
    if not set(chosen) <= set(PARTS):
        sys.exit(f"the parts are: {' '.join(PARTS)}")
    for part in chosen:
        table = PARTS[part]()
        print(f"\n{part}\n{table}", flush=True)
        publish(part, table)


if __name__ == "__main__":
    main()
