"""Fit a concept's direction on one list, and score another with it."""

from argparse import ArgumentParser, Namespace

from .. import output
from ..flags import FILE, add_json, add_out
from ..reading import add_file, project_from


def add_flags(parser: ArgumentParser) -> None:
    add_file(parser)
    parser.add_argument("--to", required=True, metavar="OTHER", help=f"the list to score: {FILE}")
    parser.add_argument("--concept", help="the concept to fit (default: each that both lists name)")
    parser.add_argument("--as", dest="counterpart", metavar="CONCEPT", help="its counterpart in OTHER")
    add_json(parser)
    add_out(parser, "a .png, .svg or .pdf figure, .csv for the table, or .json or .h5 for all the numbers")


def run(flags: Namespace) -> None:
    from ...concepts.figures import Figure
    from ...concepts.sources import load
    from ...figures import draw_figure, figure_path
    from ...reports.numbers import plain
    from ...scenes.views.transfer import draw
    from ...session import shared_session
    from ...views import measure_view

    project, session = project_from(flags), shared_session(flags.device)
    for note in load(flags.to).notes:
        output.warn(note)
    given = {"to": flags.to, "concept": flags.concept, "as": flags.counterpart}
    figure = Figure(view="transfer", options={key: value for key, value in given.items() if value})
    if flags.out:
        figure_path(project, figure, flags.out, flags.force)
    with output.shown_task() as task:
        result = session.run(lambda: measure_view(session.study(project, task), figure).result, task)
        if flags.out:
            draw_figure(session, project, figure, flags.out, task, flags.force)
    if flags.json:
        output.print_json(plain(result))
        return
    scene = draw(result)
    output.print_table(*scene.table.flat())
    print(f"\n{scene.text}")
