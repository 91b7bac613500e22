"""A figure's view, run on a study: its options are settled, it is measured, and the result is drawn."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from .base.errors import InputError, LargeDownload, NothingToShow
from .base.registry import VIEWS
from .concepts.figures import Figure
from .measures.study import Study
from .measures.views.form import Form
from .measures.views.results import Measured
from .scenes.scene import Scene


class OpenView:
    """One figure on one study.

    With `strict`, a choice that does not apply is an error. The window and saved figures name concepts by id, and
    anything else is taken as the user typed it.
    """

    def __init__(self, study: Study, figure: Figure, strict: bool = True) -> None:
        if figure.view not in VIEWS:
            raise InputError(f"There is no view “{figure.view}”. Choose from: {', '.join(VIEWS)}.")
        self._study, self._figure, self._entry = study, figure, VIEWS[figure.view]
        self._module = self._entry.measuring()
        self.form = Form(self._module.Options, study, figure, strict, strict and figure not in study.project.figures)

    def measure(self) -> Measured:
        options = self.form.fill()
        return Measured(self._figure.view, options, self._module.measure(self._study, options))

    def draw(self, result: Any) -> Scene:
        """Text in place of a result is shown as it is, with the options that can put it right."""
        scene = Scene(sentence=result) if isinstance(result, str) else self._entry.drawing().draw(result)
        info = self._study.space.info
        space = "unembedding" if info.layer is None else f"layer {info.layer}"
        return replace(
            scene,
            options=self.form.offered,
            ticks=self.form.ticks,
            uses_beside=self._module.Options.BESIDE,
            source=scene.source or Path(info.model).name + f" · {space}" * bool(info.layers),
        )

    def scene(self) -> Scene:
        """The finished picture or, unless the view is strict, why there is none."""
        try:
            return self.draw(self.measure().result)
        except InputError as reason:
            if self.form.strict or isinstance(reason, LargeDownload):
                raise
            so_far = reason.so_far if isinstance(reason, NothingToShow) else None
            return replace(self.draw(so_far or ""), sentence=str(reason))


def measure_view(study: Study, figure: Figure) -> Measured:
    return OpenView(study, figure).measure()


def view_scene(study: Study, figure: Figure, strict: bool = True, show: Callable[[Scene], None] | None = None) -> Scene:
    """The figure's scene. Until it is whole, `show` gets each preview."""
    view = OpenView(study, figure, strict)
    if show:
        study.task.on_preview = lambda so_far: show(replace(view.draw(so_far), partial=True))
    try:
        return view.scene()
    finally:
        study.task.on_preview = None
