"""Run projects × models × revisions × layers into HDF5 and CSV."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from .. import output
from ..figure_flags import add_view_flags, figures_from
from ..flags import FILE, add_list, add_out, add_settings
from ..reading import add_reading, project_from


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help=FILE)
    add_list(parser, "--models", "--model", help="hub ids or folders")
    add_list(parser, "--revisions", "--revision", help="branches, tags or commits")
    add_list(parser, "--layers", "--layer", help="numbers, unembedding, all, or some (nine, evenly spaced)")
    parser.add_argument(
        "--all-words", action="store_true", help="do not hold the comparison to the words that all spaces share"
    )
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run the jobs on this Dask cluster")
    add_out(parser, "the .h5 file; the .csv goes beside it", required=True)
    add_view_flags(parser, "also measure this view in each space")
    add_reading(parser)
    add_settings(parser, without=("model", "revision", "layer"))


def run(flags: Namespace) -> int:
    from ...api.analysis import sweep

    projects = [project_from(flags, file) for file in flags.files]
    with output.shown_task() as task:
        report = sweep(
            projects, flags.out, models=flags.models, revisions=flags.revisions, layers=flags.layers,
            shared_words=not flags.all_words, device=flags.device, scheduler=flags.scheduler, force=flags.force,
            figures=figures_from(flags), task=task,
        )  # fmt: skip
    for failure in report.failures:
        output.warn(f"Failed: {failure}")
    resumed = f" {report.resumed} finished earlier." if report.resumed else ""
    print(f"Wrote {len(report.rows):,} rows to {flags.out} and {Path(flags.out).with_suffix('.csv')}.{resumed}")
    return 1 if report.failures else 0
