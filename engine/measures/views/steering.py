"""Prompts continued with a concept's direction added, beside a random direction and the plain request."""

from pathlib import Path

from ..steering.options import Options
from ..steering.steerer import Steerer, Steering
from ..study import Study


def measure(study: Study, options: Options) -> Steering:
    return Steerer(study, options).result()


def export(study: Study, options: Options, path: Path, force: bool) -> str:
    """Save the vector that is shown, and give the few lines that apply it."""
    vector = Steerer(study, options).vector
    vector.save(path, force)
    return vector.usage(path)
