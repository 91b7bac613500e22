"""One concept's words on their own axes, with the tests of their order and of their values."""

from dataclasses import replace

from ..shapes.listing import find_value, value_names
from ..shapes.shape import Picture, Shape, ordered_shape, with_values
from ..shapes.wording import worded
from ..study import Study
from .form import Form
from .options import ViewOptions, option

_EAST, _NORTH = {"longitude", "long", "lon", "lng"}, {"latitude", "lat"}
_QUICK = 300
"""Fewer values than this, in all, are tested without a preview."""


class Options(ViewOptions):
    value: str = option(
        "Show", "The words in their order, or how well one of their values is predicted.", kind="choice"
    )
    against: str = option("against", "A second value, to draw the two as a map.", kind="choice")
    dimensions: str = option("Axes", "How many principal axes to draw.", "2", choices={"2": "2D", "3": "3D"})
    log: bool = option("Log scale", "Test the logarithm of each value that is always positive.", False)
    tested: str = option("Test only", "Names of values, one a line. With none, all.", kind="lines", advanced=True)

    @classmethod
    def settle(cls, form: Form) -> None:
        hierarchy, id = form.study.hierarchy, form.selection
        counts = value_names(hierarchy, id)
        if only := [name for name in form.options.tested.splitlines() if name.strip()]:
            names = [find_value(hierarchy, id, name) for name in only if form.strict or name in counts]
            counts = {name: counts[name] for name in names} or counts
            form.set(tested="\n".join(dict.fromkeys(names)))
        common = [name for name, count in counts.items() if 2 * count > len(form.study.entries[id])]
        north, east = (next((name for name in common if name.casefold() in usual), "") for usual in (_NORTH, _EAST))
        if only and not (north and east):
            north, east = [*counts, ""][:2] if len(counts) <= 2 else ("", "")
        usual = north if north and east else next(iter(counts if only else common), "")
        value = form.choose("value", {"": "Order"} | {name: name for name in counts}, usual)
        others = {name: name for name in counts if value and name != value}
        form.choose("against", {"": "its prediction"} | others, east if value == north else "")
        form.hide(
            "dimensions" if value else "log", *["against"] * (not others), *["tested"] * (len(counts) < 2 and not only)
        )
        form.hide(*["value"] * (not counts))


def measure(study: Study, options: Options) -> Shape:
    shape = ordered_shape(study, options.selection)
    if study.task.on_preview and sum(value_names(study.hierarchy, options.selection).values()) > _QUICK:
        study.task.preview("Testing the values…" if options.value else worded(shape))
    shape = with_values(shape, study, options.tested.splitlines(), options.log)
    return worded(replace(shape, picture=Picture(options.value, options.against, int(options.dimensions))))
