"""Test a concept's order as a line and a circle, and its values."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...base.errors import InputError
from ...base.outputs import output_path
from ...concepts.project import Project
from .. import output
from ..flags import add_json, add_list, add_out
from ..reading import add_file, project_from

if TYPE_CHECKING:
    from ...measures.shapes.shape import Shape
    from ...measures.verdicts.outcomes import Outcome

_RESULTS, _DIRECTION = (".h5", ".hdf5", ".json"), ".safetensors"
_FIGURES = (".png", ".svg", ".pdf", ".csv")


def add_flags(parser: ArgumentParser) -> None:
    add_file(parser)
    add_json(parser)
    parser.add_argument("--concept", required=True, help="the concept; for a parent, its children's order is tested")
    add_list(parser, "--value", help="the values to test (default: all)")
    parser.add_argument("--log", action="store_true", help="test the logarithm of each value that is always positive")
    add_out(
        parser,
        "also save the results (.h5, .json), the figure (.png, .svg, .pdf), or a value's direction (.safetensors)",
    )


def _out_path(project: Project, flags: Namespace) -> Path:
    from ...measures.study import files_read

    suffix, known = Path(flags.out).suffix.lower(), (*_RESULTS, *_FIGURES, _DIRECTION)
    if suffix not in known:
        raise InputError(f"A shape cannot be saved as “{flags.out}”. End the name in {', '.join(known)}.")
    if suffix == _DIRECTION and len(flags.value) != 1:
        raise InputError("A direction belongs to one value. Name it with --value.")
    return output_path(flags.out, files_read(project), flags.force)


def _as_json(shape: "Shape") -> dict[str, Any]:
    from ...reports.numbers import plain

    def test(outcome: "Outcome | None", **more: object) -> dict[str, Any] | None:
        names = ("effect", "p", "observed", "passed")
        return {name: getattr(outcome, name) for name in names} | more if outcome else None

    values: dict[str, Any] = dict.fromkeys(shape.values)
    for name, value in shape.regressions.items():
        fit = value.regression
        values[name] = test(
            fit.test, q=fit.test.q, interval=fit.interval, examples=len(value.texts), log=value.logarithmic
        )
    return plain({
        "concept": shape.concept.id, "best": shape.best, "qualifiers": shape.order.qualifiers if shape.order else (),
        "line": test(shape.line), "circle": test(shape.circle),
        "beyond_spelling": test(shape.order.beyond_spelling if shape.order else None), "ordered": shape.path.of,
        "values": values, "untested": {"order": shape.untested_order or None, "values": shape.untested_values},
        "left_out": shape.left_out, "methods": shape.method,
    })  # fmt: skip


def run(flags: Namespace) -> None:
    project = project_from(flags)
    from ...api.shapes import shape_figure
    from ...measures.shapes.ends import fitted_direction
    from ...measures.shapes.wording import report
    from ...session import Session
    from ...views import measure_view
    from ..saving import save_view

    out = flags.out and _out_path(project, flags)
    figure = shape_figure(flags.concept, flags.value, flags.log)
    with output.shown_task() as task:
        session = Session(flags.device)
        measured = session.run(lambda: measure_view(session.study(project, task), figure), task)
        shape = measured.result
        if out and out.suffix.lower() == _DIRECTION:
            study = session.study(project, task)
            fitted_direction(study, shape.concept.id, flags.value[0], flags.log).save(out, flags.force)
        elif out:
            save_view(session, project, figure, out, task, flags.force, measured)
    if flags.json:
        output.print_json(_as_json(shape))
    else:
        print(*report(shape), sep="\n")
