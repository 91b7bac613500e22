"""A figure's choices, read against a view's options and the project."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from pydantic import ValidationError

from ...base.errors import InputError, NothingToShow
from ...base.settings import explain
from ...concepts.figures import Figure
from ..study import Study
from .options import Option, Tick, ViewOptions, as_text
from .selection import more_words, nearest_family


class Form:
    """Turns a figure into a view's `options`, and keeps what the window should offer, even if that then fails.

    With `strict`, a choice that does not apply is an error. In the window it is only left over from before an edit.
    With `typed`, concepts were named by the user, so a name wins over another concept's id.
    """

    def __init__(self, model: type[ViewOptions], study: Study, figure: Figure, strict: bool, typed: bool) -> None:
        self.study, self.figure, self.strict, self.typed = study, figure, strict, typed
        self.options: Any = model(beside=figure.beside if model.BESIDE == "any" else "")
        self.ticks: tuple[Tick, ...] = ()
        self._declared = model.declared()
        self._hidden = {name for name, field in self._declared.items() if field.kind == "click"}

    @property
    def offered(self) -> tuple[Option, ...]:
        """The widgets. A choice with nothing to choose from has none."""
        return tuple(
            replace(field, value=as_text(getattr(self.options, name)))
            for name, field in self._declared.items()
            if name not in self._hidden and (field.choices or field.kind not in ("choice", "concept"))
        )

    def fill(self) -> Any:
        """The options, with every default filled in."""
        keys = sorted(field.key for field in self._declared.values())
        if self.strict and self.typed and (unknown := self.figure.options.keys() - set(keys)):
            raise InputError(f"This view has no option {min(unknown)}. It has: {', '.join(keys) or 'none'}.")
        for name, field in self._declared.items():
            if field.kind == "choice" and field.choices:
                self.choose(name, dict(field.choices), field.value)
            elif field.kind not in ("choice", "concept") and (text := self.given(name)) is not None:
                self._read(name, text)
        self.set(selection=self.selection, concepts=tuple(self.chosen))
        self.options.settle(self)
        return self.options

    def _read(self, name: str, text: str) -> None:
        """A number that is left empty takes its default."""
        field = self._declared[name]
        if text or field.kind in ("text", "lines", "file"):
            try:
                self.set(**{name: getattr(type(self.options).model_validate({field.key: text}), name)})
            except ValidationError as error:
                raise InputError(f"Bad option {explain(error)}.") from None

    def given(self, name: str) -> str | None:
        """What the figure says of this option, if anything."""
        return self.figure.options.get(self._declared[name].key)

    def set(self, **values: object) -> None:
        self.options = self.options.model_copy(update=values)

    def default(self, name: str, value: object) -> None:
        """A default that depends on the project."""
        if not self.given(name):
            self.set(**{name: value})

    def hide(self, *names: str) -> None:
        self._hidden.update(names)

    def span(self, name: str, low: float, high: float) -> None:
        """The ends of a slider or a number's box."""
        self._declared[name] = replace(self._declared[name], choices=((str(low), ""), (str(high), "")))

    def choose(self, name: str, choices: Mapping[str, str], default: str | None = None) -> str:
        """One of `choices`, which maps values to titles. The figure may give either."""
        field, value = self._declared[name], self.given(name)
        titled = [each for each, title in choices.items() if title == value]
        if value not in choices:
            if value is not None and self.strict and len(titled) != 1:
                listed = ", ".join(list(choices.values() if field.kind == "concept" else choices)[:12])
                raise InputError(f"The option {field.key} cannot be “{value}”. Choose from: {listed}.")
            value = titled[0] if titled else default if default in choices else next(iter(choices))
        return self._offer(name, choices, str(value))

    def _offer(self, name: str, choices: Mapping[str, str], value: str) -> str:
        self._declared[name] = replace(self._declared[name], choices=tuple(choices.items()))
        self.set(**{name: value})
        return value

    def concept(self, name: str, default: str, among: Sequence[str] | None = None) -> str:
        """One of the concepts `among`, or of all that have a vector."""
        names = {id: self.study.name(id) for id in among or self.usable}
        if self.typed and (value := self.given(name)) and (id := self.study.hierarchy.find(value)) in names:
            return self._offer(name, names, id)
        return self.choose(name, names, default)

    def _find(self, name: str) -> str | None:
        hierarchy = self.study.hierarchy
        return name if name in hierarchy and not self.typed else hierarchy.find(name) if self.strict else None

    @cached_property
    def usable(self) -> list[str]:
        """The concepts that have a vector, in tree order."""
        if not (ids := self.study.with_vectors(self.study.hierarchy.order)):
            raise NothingToShow(f"No concept has the 3 tokens that a vector needs. {more_words(self.study)}")
        return ids

    @cached_property
    def chosen(self) -> list[str]:
        """The concepts that the figure names."""
        return list(dict.fromkeys(filter(None, map(self._find, self.figure.concepts))))

    @cached_property
    def selection(self) -> str:
        hierarchy = self.study.hierarchy
        if not len(hierarchy):
            raise NothingToShow("Add a concept on the left, import a word list, or open an example from the File menu.")
        selected = self.figure.selection and self._find(self.figure.selection)
        return selected or (hierarchy.common_ancestor(self.chosen) if self.chosen else None) or hierarchy.roots[0]

    def tick(self, among: Sequence[str], ticked: Sequence[str]) -> None:
        """Offer these concepts' tick boxes."""
        self.ticks = tuple(Tick(id, self.study.name(id), self.study.colour(id), id in ticked) for id in among)
        self.set(concepts=tuple(ticked))

    def family(self, least: int, usual: int) -> tuple[str | None, list[str]]:
        """A parent, and the ticked ones among its children. It is the family nearest the selection.

        A parent without a vector, such as one that holds every text, is None.
        """
        study = self.study
        if self.strict and (lacking := [id for id in self.chosen if id not in self.usable]):
            raise NothingToShow(f"{study.name(lacking[0])} has too few tokens for a vector. {more_words(study)}")
        parent, children = nearest_family(study, self.selection, least)
        ticked = [id for id in self.chosen if id in self.usable]
        if ticked and not set(ticked) <= set(children):
            above = study.hierarchy.common_ancestor(ticked)
            parent = None if above in ticked else above
            children = list(dict.fromkeys([*ticked, *study.with_vectors(study.hierarchy.children(parent))]))
        if not ticked:
            ranked = sorted(children, key=lambda id: (id != self.selection, -len(study.words[id])))
            ticked = [id for id in children if id in ranked[:usual]]
        parent = parent if parent and study.with_vectors([parent]) else None
        self.tick(children, ticked)
        self.set(parent=parent)
        if len(children) < least:
            raise NothingToShow(
                f"This view needs {least} sibling concepts with at least 3 tokens each. {more_words(study)}"
            )
        if len(ticked) < least:
            raise NothingToShow(f"Tick at least {least} concepts.")
        return parent, ticked
