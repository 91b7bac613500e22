"""Slow views beside another checkout's: `against_release.py FOLDER`, where FOLDER is named conceptlens."""

import json
import sys
import tempfile
from functools import partial
from pathlib import Path

from harness import HERE, best_of, process, synthetic_project, usual_words

from conceptlens.engine import Figure, plot
from conceptlens.engine.session import shared_session

WORK = {
    "Simplex with the control's draws, 131 concepts": ("simplex", 10),
    "Orthogonality with them, 131 concepts": ("orthogonality", 10),
    "Compare on nine layers, 13 concepts": ("compare", 1),
}


def times() -> dict[str, float]:
    """With the disk's cache full, and nothing in memory."""
    words, found = usual_words(), {}
    for name, (view, families) in WORK.items():
        runs = []
        for _ in range(4):
            shared_session.cache_clear()
            runs.append(best_of(1, partial(plot, synthetic_project(words, families, 12, 36), Figure(view=view))))
        found[name] = min(runs[1:])
    return found


def main(other: Path) -> None:
    with tempfile.TemporaryDirectory() as caches:
        theirs, ours = (
            json.loads(
                process(
                    __file__, environment={"PYTHONPATH": str(root.parent), "CONCEPTLENS_CACHE": f"{caches}/{side}"}
                ).output
            )
            for side, root in enumerate((other.resolve(), HERE.parent.resolve()))
        )
    for name in WORK:
        print(f"{name}: {ours[name]:.2f} s against {theirs[name]:.2f} s; {theirs[name] / ours[name]:.1f}x")


if __name__ == "__main__":
    main(Path(sys.argv[1])) if sys.argv[1:] else print(json.dumps(times()))
