"""Print each concept's coverage, geometry and verdict."""

from argparse import ArgumentParser, Namespace

from .. import output
from ..figure_flags import add_view_flags, figures_from
from ..flags import add_json, add_out
from ..reading import add_file, project_from


def add_flags(parser: ArgumentParser) -> None:
    add_file(parser)
    add_json(parser)
    add_out(parser, "also save the results, as .h5, .json or .csv")
    parser.add_argument(
        "--words", action="store_true", help="also list each word's tokens and fit, or why it is left out"
    )
    parser.add_argument("--methods", action="store_true", help="also print a methods paragraph")
    add_view_flags(parser, "also measure this view, for --json, --out and --methods")


def run(flags: Namespace) -> None:
    project, figures = project_from(flags), figures_from(flags)
    from ...figures import measure_views
    from ...reports.methods import methods_paragraph
    from ...reports.results import results_path, save_results
    from ...reports.summary import to_json
    from ...session import Session

    out = flags.out and results_path(project, flags.out, flags.force)
    with output.shown_task() as task:
        session = Session(flags.device)
        analysis = session.analyse(project, task, words=bool(flags.words or flags.json or out))
        measured = measure_views(session, project, figures, task)
        if out:
            save_results(analysis, out, task, force=flags.force, measured=measured)
    if flags.json:
        output.print_json({**to_json(analysis, measured), "methods": methods_paragraph(analysis, measured)})
        return
    output.print_analysis(analysis)
    if flags.words:
        output.print_words(analysis)
    if flags.methods:
        print(f"\n{methods_paragraph(analysis, measured)}")
