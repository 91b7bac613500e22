"""Draw a view, or the project's saved figures, into files."""

from argparse import ArgumentParser, Namespace

from pydantic import ValidationError

from ...base.errors import InputError
from ...base.settings import explain
from ...concepts.figures import Figure
from .. import output
from ..figure_flags import add_view_flags, figures_from
from ..flags import add_list, add_out, listed
from ..reading import add_file, project_from


def add_flags(parser: ArgumentParser) -> None:
    add_file(parser)
    add_view_flags(parser, "default: verdicts", "verdicts")
    parser.add_argument(
        "--beside", help="the second panel: project:FILE, model:ID or product:euclidean (default: the control)"
    )
    parser.add_argument("--camera", type=listed, metavar="AZIMUTH,ELEVATION", help="in degrees")
    add_list(parser, "--pin", help="points to label")
    parser.add_argument("--title")
    parser.add_argument("--width", help="in inches, or one-column or two-column (the default)")
    parser.add_argument("--height", help="in inches")
    parser.add_argument("--dpi", help="default 300")
    parser.add_argument(
        "--saved",
        nargs="?",
        const="pdf",
        choices=("png", "svg", "pdf", "csv", "json", "h5"),
        help="draw every saved figure into the folder --out",
    )
    add_out(parser, "a .png, .svg or .pdf file, .csv for the table, or .json or .h5 for all the numbers", required=True)


def figure_from(flags: Namespace) -> Figure:
    given = dict(figures_from(flags)[0]) | {name: getattr(flags, name) for name in ("beside", "title", "height", "dpi")}
    given |= {"pinned": flags.pin, "width": Figure.WIDTHS.get(flags.width, flags.width)}
    if flags.camera and len(flags.camera) > 2:
        raise InputError("--camera takes two angles: the azimuth and the elevation.")
    given["camera"] = flags.camera and dict(zip(("azimuth", "elevation"), flags.camera))
    try:
        return Figure.model_validate({name: value for name, value in given.items() if value is not None})
    except ValidationError as error:
        raise InputError(f"Bad flag --{explain(error)}.") from error


def run(flags: Namespace) -> None:
    project, figure = project_from(flags), figure_from(flags)
    from ...figures import draw_figure, draw_saved_figures
    from ...session import Session

    with output.shown_task() as task:
        session = Session(flags.device)
        if flags.saved:
            print(*draw_saved_figures(session, project, flags.out, flags.saved, task, flags.force), sep="\n")
        else:
            print(draw_figure(session, project, figure, flags.out, task, flags.force).text)
