"""Slow views beside another checkout's: `against_release.py FOLDER`, where FOLDER is named conceptlens."""

import sys
import tempfile
from functools import partial
from pathlib import Path

from harness import HERE, best_of, process, synthetic_project, usual_words

from conceptlens.engine import Figure, plot

WORK = {
    "Simplex, 131 concepts": ("simplex", 10, "all"),
    "its 199 draws of the control": ("simplex", 10, "draws"),
    "Orthogonality, 131 concepts": ("orthogonality", 10, "all"),
    "its draws of the control": ("orthogonality", 10, "draws"),
    "Compare on nine layers, 13 concepts": ("compare", 1, "all"),
}


def seconds(checkout: Path, cache: str, view: str, families: int, part: str) -> float:
    """In a new process, after its imports."""
    environment = {"PYTHONPATH": str(checkout.resolve().parent), "CONCEPTLENS_CACHE": cache}
    return float(process(__file__, view, families, part, environment=environment).output)


def main(other: Path) -> None:
    with tempfile.TemporaryDirectory() as their_cache, tempfile.TemporaryDirectory() as our_cache:
        for name, work in WORK.items():
            # They take turns, so that both meet the same load. The first turn only fills the disk's cache.
            turns = [(seconds(other, their_cache, *work), seconds(HERE.parent, our_cache, *work)) for _ in range(5)]
            theirs, ours = map(min, zip(*turns[1:]))
            print(f"{name}: {ours:.2f} s against {theirs:.2f} s; {theirs / ours:.1f}x", flush=True)


if __name__ == "__main__":
    if len(sys.argv) == 2:
        main(Path(sys.argv[1]))
    else:
        project = synthetic_project(usual_words(), int(sys.argv[2]), 12, 36)
        if sys.argv[3] == "draws":
            plot(project, Figure(view="opposites"))  # opens the space and fits the concepts, with one draw
        print(best_of(1, partial(plot, project, Figure(view=sys.argv[1]))))
