"""What import-linter cannot see: the imports that a registry names."""

import subprocess
import sys
from pathlib import Path

from conceptlens import engine
from conceptlens.engine.base.registry import VIEWS


def test_a_view_is_measured_and_drawn_in_their_own_layers():
    for view in VIEWS.values():
        assert view.measure.startswith("measures.views.") and view.draw.startswith("scenes.views.")


def test_no_draw_loads_torch_a_session_or_a_study():
    code = (
        "import sys; from conceptlens.engine.base.registry import VIEWS\n"
        "assert all(callable(view.drawing().draw) for view in VIEWS.values())\n"
        "print(*(name for name in sys.modules if name == 'torch' or name.endswith(('engine.session', '.study'))))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split() == []


def test_few_files_lie_loose():
    root = Path(engine.__file__).parents[1]
    assert all(len(list((root / folder).glob("*.py"))) <= 8 for folder in ("engine", "gui"))
