"""The whole tree's plot, once for each estimator and inner product."""

from typing import TYPE_CHECKING

from ..scene import Scene
from .whole_tree import series_scene, typical

if TYPE_CHECKING:
    from ...measures.views.whole_tree import WholeTree


def draw(result: "WholeTree") -> Scene:
    medians = {series.title: typical(series.observed) for series in result.series}
    listed = "; ".join(f"{title} {median}" for title, median in medians.items())
    defined = [median for median in medians.values() if median != "undefined"] or ["undefined"]
    answer = f"Depending on the method, the typical cosine is {min(defined)} to {max(defined)} from zero."
    sentence = f"The median distance of relation {result.kind} from zero: {listed}. Read each against its own controls."
    return series_scene(result, answer, sentence, columns=2)
