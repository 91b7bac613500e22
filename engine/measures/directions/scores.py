"""The bench's results, as plain data and in words."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ...base.registry import SOURCES
from ..use.outcome import Layer, Use


class Interval(NamedTuple):
    auc: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.auc:z.2f} ({self.low:z.2f} to {self.high:z.2f})"


@dataclass(frozen=True)
class Score:
    against_random: Interval | None
    """None for texts, which have no background."""
    against_siblings: Interval | None
    stability: float | None = None
    """The mean cosine between directions fitted on disjoint halves."""
    promotes: tuple[str, ...] = ()
    suppresses: tuple[str, ...] = ()
    swap: Layer | None = None
    """What it does when the concept and its rival are swapped along it."""

    @property
    def recovered(self) -> Interval | None:
        return Interval(self.swap.recovered, *self.swap.recovered_interval) if self.swap else None


@dataclass(frozen=True)
class Bench:
    concept: str
    held_out: tuple[str, ...]
    scores: dict[str, Score]
    """By source. `random` is the mean and the 95% range of 200 random directions, and the swap of one."""
    cosines: np.ndarray = field(repr=False)
    """Between the sources, in their order, without `random`."""
    matches: tuple[tuple[int, float], ...] = ()
    """A dictionary's best rows, with their cosines to the fitted words."""
    pairs_used: int = 0
    name: str = ""
    texts: bool = False
    swapped: Use | None = None
    """The behaviour that the swaps act on. Its one layer is the swap of that layer's whole mean difference."""
    chosen: str = ""
    """The source that a view marks, and exports."""

    @property
    def kind(self) -> str:
        return "texts" if self.texts else "words"

    @property
    def has_swaps(self) -> bool:
        return bool(self.swapped and self.swapped.layers)

    def _table(self) -> dict[str, list[str | float | None]]:
        scores, ends = self.scores.values(), ("Highest", "Lowest") if self.texts else ("Promotes", "Suppresses")
        table: dict[str, list[str | float | None]] = {"Source": list(map(source_title, self.scores))}
        if not self.texts:
            table["AUC, random words"] = [str(score.against_random) for score in scores]
        table["AUC, siblings"] = [str(score.against_siblings or "") for score in scores]
        if self.has_swaps:
            table["Recovered"] = [str(score.recovered or "") for score in scores]
            table["Side effect"] = [score.swap.side_effect if score.swap else None for score in scores]
        table["Stability"] = [score.stability for score in scores]
        table[ends[0]] = [", ".join(score.promotes) for score in scores]
        table[ends[1]] = [", ".join(score.suppresses) for score in scores]
        return table

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self._table())

    def rows(self) -> dict[str, tuple[str | float | None, ...]]:
        return dict(zip(self.scores, zip(*self._table().values())))

    def _reading(self) -> dict[str, Interval]:
        found = {source: score.against_siblings or score.against_random for source, score in self.scores.items()}
        return {source: interval for source, interval in found.items() if interval and source in SOURCES}

    def _doing(self) -> dict[str, Interval]:
        return {source: own for source, score in self.scores.items() if (own := score.recovered) and source in SOURCES}

    def answer(self) -> str:
        best, close = _leaders(self._reading())
        reads = (
            f"No source clearly reads {self.name} best" if close else f"“{source_title(best)}” reads {self.name} best"
        )
        if not self.has_swaps:
            return f"{reads}."
        if not any(self.scores[source].swap.used for source in self._doing()):  # type: ignore[union-attr]
            return f"No direction of {self.name} is shown to move behaviour."
        return f"“{source_title(_leaders(self._doing())[0])}” moves behaviour most."

    def sentence(self) -> str:
        best, close = _leaders(reading := self._reading())
        against = "its siblings" if self.scores[best].against_siblings else "random words"
        text = (
            f"On {len(self.held_out)} held-out {self.kind}, {source_title(best)} does best against {against}, "
            f"at AUC {reading[best].auc:.2f}"
        )
        text += f", but its interval overlaps those of {', '.join(map(source_title, close))}." if close else "."
        if self.swapped and (whole := self.swapped.best):
            best = _leaders(doing := self._doing())[0]
            text += (
                f" Swapped for {self.swapped.concepts[1]} at layer {whole.layer}, {source_title(best)} recovers "
                f"{doing[best]} of the gap in behaviour, and that layer's whole difference {whole.recovered:z.2f}."
            )
        elif self.swapped:
            text += f" Nothing was swapped, as the model does not behave differently on {self.swapped.concepts[1]}."
        text += " Stability is the cosine between fits on disjoint halves."
        if self.pairs_used:
            text += f" {self.pairs_used} word pairs were usable."
        if self.matches:
            rows = ", ".join(f"{row} ({cosine:.2f})" for row, cosine in self.matches)
            text += f"\nThe file's best rows, by cosine with the fitted {self.kind}: {rows}."
        return text


def _leaders(intervals: dict[str, Interval]) -> tuple[str, list[str]]:
    """The best source, and those whose intervals overlap its own."""
    best = max(intervals, key=lambda source: intervals[source].auc)
    return best, [source for source, own in intervals.items() if source != best and own.high >= intervals[best].low]


def source_title(source: str) -> str:
    return SOURCES[source].title if source in SOURCES else "Random direction"
