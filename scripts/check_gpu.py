"""Run the GPU tests and the GPU benchmark from a checkout that is not installed, with no Qt and no network."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "conceptlens").symlink_to(ROOT)
        path = os.pathsep.join(filter(None, [folder, os.environ.get("PYTHONPATH")]))
        environment = os.environ | {"PYTHONPATH": path, "HF_HUB_OFFLINE": "1", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        commands = (
            ["-m", "pytest", "tests/engine/test_devices.py", "-k", "not pretend"],
            ["benchmarks/gpu.py", *sys.argv[1:]],
        )
        return max(
            subprocess.run([sys.executable, *command], cwd=ROOT, env=environment).returncode for command in commands
        )


if __name__ == "__main__":
    sys.exit(main())
