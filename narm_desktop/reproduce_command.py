"""`narm reproduce`."""

import argparse
from pathlib import Path

from narm_core.compare.papers.bench import DEFAULT_SEEDS, DEFAULT_TEMPLATES, Bench
from narm_core.compare.papers.report import PAPERS, report
from narm_core.declaring import filled
from narm_core.invocation import Threads
from narm_desktop import output
from narm_desktop.options import add_options


def add_command(commands: output.Commands) -> None:
    parser = commands.add_parser("reproduce", help="rerun the CVNAR and QM_VMO papers' experiments")
    parser.set_defaults(run=_reproduce)
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="their data sets, as CSV files")
    parser.add_argument("--paper", choices=PAPERS, help="only this one")
    parser.add_argument(
        "--seeds",
        type=int,
        default=DEFAULT_SEEDS,
        metavar="N",
        help=f"runs of each algorithm ({DEFAULT_SEEDS})",
    )
    parser.add_argument(
        "--templates",
        type=int,
        default=DEFAULT_TEMPLATES,
        metavar="N",
        help=f"templates of each size in QM_VMO's Tables 4 and 5 ({DEFAULT_TEMPLATES})",
    )
    add_options(parser, Threads)


def _reproduce(options: argparse.Namespace) -> None:
    bench = Bench(
        options.folder, options.seeds, options.templates, filled(Threads(), vars(options)).jobs
    )
    for section in report(bench, [options.paper] if options.paper else list(PAPERS)):
        output.show_progress("")
        print(section, flush=True)
        output.show_progress("Working on the next table…")
    output.show_progress("")
