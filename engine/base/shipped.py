"""The data files that are installed with the program."""

import lzma
from pathlib import Path

RESOURCES = Path(__file__).parents[2] / "resources"
EXAMPLES = Path(__file__).parents[2] / "projects"


def read_compressed(name: str) -> str:
    return lzma.decompress((RESOURCES / name).read_bytes()).decode()
