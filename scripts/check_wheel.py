"""Build the wheel, compare it with the tree, and use it from a clean environment outside the checkout."""

import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGED = ("main.py", "engine", "gui", "projects", "resources")
MODEL = "distilbert/distilgpt2"
OPEN_THE_WINDOW = f"""
import os
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from conceptlens.gui.app import start

window = start("animals", "cpu", {{"model": "{MODEL}"}})
window.document.scene_changed.connect(lambda: window.document.scene.panels and os._exit(0))
QTimer.singleShot(120_000, lambda: os._exit(1))
QApplication.exec()
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        homes = {key: str(folder / key) for key in ("CONCEPTLENS_CACHE", "XDG_CONFIG_HOME", "XDG_STATE_HOME")}

        def run(*command: str | Path) -> None:
            environment = os.environ | homes | {"QT_QPA_PLATFORM": "offscreen"}
            subprocess.run(command, cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL)

        source = folder / "source"
        shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "build", "*.egg-info"))
        files = [path for top in PACKAGED for path in (source / top, *(source / top).rglob("*")) if path.is_file()]
        expected = {f"conceptlens/{path.relative_to(source).as_posix()}" for path in files}
        run(sys.executable, "-m", "build", "--wheel", "--outdir", folder, source)
        wheel = next(folder.glob("*.whl"))
        packed = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
        if packed != expected:
            sys.exit(f"The wheel lacks {sorted(expected - packed)} and should not have {sorted(packed - expected)}.")
        shutil.rmtree(source)

        run(sys.executable, "-m", "venv", "venv")
        python, program = folder / "venv/bin/python", folder / "venv/bin/conceptlens"
        run(python, "-m", "pip", "install", "--quiet", "--constraint", ROOT / "constraints.txt", wheel)
        run(program, "analyse", "emotions", "--model", MODEL, "--out", "results.h5")
        run(program, "plot", "results.h5", "--view", "simplex", "--out", "simplex.pdf")
        run(program, "wordnet", "bird.n.01", "--out", "birds.json")
        run(python, "-c", OPEN_THE_WINDOW)
        print(f"The wheel holds the tree's {len(packed)} files, and its window and commands run.")


if __name__ == "__main__":
    main()
