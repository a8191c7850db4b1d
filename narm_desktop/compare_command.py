"""`narm compare`."""

import argparse
from functools import reduce
from pathlib import Path

from narm_core.algorithms.registry import ALGORITHMS
from narm_core.compare.comparison import Comparison
from narm_core.compare.exporting import COMPARISON_SUFFIXES, comparison_document, export_comparison
from narm_core.compare.plan import DEFAULT_ALGORITHMS, DEFAULT_SEEDS, Plan, Subject
from narm_core.compare.running import CompareProgress, compare_steps
from narm_core.compare.tabulating import method_text, readable_sheets, summary_sheet
from narm_core.compare.variants import Variant, swept
from narm_core.declaring import filled
from narm_core.errors import InputError
from narm_core.export.document import read_rules
from narm_core.export.files import check_target
from narm_core.invocation import Threads
from narm_core.mining import finish
from narm_core.settings import Settings
from narm_core.stopping import Stop
from narm_core.templates.items import scheme_from
from narm_core.templates.scheme import Scheme
from narm_desktop import output
from narm_desktop.options import add_options, add_scheme_options
from narm_desktop.reading_options import add_reading_options, open_from_options

_NOT_SHARED = ("algorithm", "fold", "or_left", "or_right", "or_support", "rules_per_template")


def add_command(commands: output.Commands) -> None:
    parser = commands.add_parser("compare", help="compare algorithms over several seeds")
    parser.set_defaults(run=_compare)
    parser.add_argument("data", type=Path, nargs="+", metavar="DATA", help="table files")
    add_scheme_options(parser)
    search = parser.add_argument_group(
        "comparison", "What is given here holds for every algorithm; the rest are its own defaults."
    )
    search.add_argument(
        "--algorithm",
        dest="algorithms",
        action="append",
        metavar="NAME",
        help=f"repeatable: {', '.join(ALGORITHMS)}, or all ({', '.join(DEFAULT_ALGORITHMS)}); "
        'or a variant, such as "vmo: population=12, objective=leverage"',
    )
    search.add_argument(
        "--sweep",
        action="append",
        default=[],
        metavar="NAME=VALUES",
        help="run each algorithm that has this parameter or setting once for each value, as in "
        "population=12,24,48; repeatable",
    )
    search.add_argument(
        "--seeds",
        type=int,
        default=DEFAULT_SEEDS,
        metavar="N",
        help=f"runs of each algorithm, with seeds counting up from --seed ({DEFAULT_SEEDS})",
    )
    add_options(search, Settings, Threads, without=_NOT_SHARED)
    search.add_argument(
        "--truth",
        type=Path,
        action="append",
        default=[],
        metavar="RULES.json",
        help="the planted rules, whose recovery is then measured; one for each DATA",
    )
    search.add_argument(
        "--no-optimum", action="store_true", help="skip the exact search that proves the optimum"
    )
    parser.add_argument(
        "--timings", action="store_true", help="add the time taken, which differs from run to run"
    )
    output.add_output_options(parser, COMPARISON_SUFFIXES)
    add_reading_options(parser)


def _compare(options: argparse.Namespace) -> None:
    if options.output:
        check_target(options.output, COMPARISON_SUFFIXES, [*options.data, *options.truth])
    stop = Stop()
    steps = compare_steps(_plan(options), stop, filled(Threads(), vars(options)).jobs)
    with output.stopping_on_interrupt(stop):
        comparison = finish(steps, _show_progress)
    if not comparison.stopped and not any(trial.run for trial in comparison.trials):
        raise InputError("\n".join(comparison.notes))
    for note in comparison.notes:
        output.print_note(note)
    if comparison.trials:
        _deliver(options, comparison)
    if comparison.stopped:
        raise KeyboardInterrupt


def _plan(options: argparse.Namespace) -> Plan:
    if options.truth and len(options.truth) != len(options.data):
        raise InputError("Give --truth once for each table, in the same order.")
    truths = [tuple(read_rules(path)) for path in options.truth] or [()] * len(options.data)
    subjects = []
    for path, planted in zip(options.data, truths, strict=True):
        dataset = open_from_options([path], options)
        scheme = scheme_from(dataset.table, vars(options), Scheme())
        subjects.append(Subject(dataset, scheme, planted))
    asked = options.algorithms or DEFAULT_ALGORITHMS
    every = (each for name in asked for each in (ALGORITHMS if name == "all" else [name]))
    names = reduce(swept, options.sweep, list(dict.fromkeys(Variant.parse(n).text for n in every)))
    shared = filled(Settings(), vars(options))
    return Plan(tuple(subjects), tuple(names), options.seeds, shared, not options.no_optimum)


def _show_progress(progress: CompareProgress) -> None:
    settings = progress.settings
    doing = (
        "the optimum"
        if progress.purpose == "proof"
        else f"{settings.algorithm}, seed {settings.seed}"
    )
    output.show_progress(f"{progress.done:.0%}, {progress.subject.dataset.name}: {doing}")


def _deliver(options: argparse.Namespace, comparison: Comparison) -> None:
    if options.output:
        export_comparison(options.output, comparison, options.timings)
        output.print_note(f"Wrote the comparison to {options.output}.")
    elif options.format == "json":
        output.print_json(comparison_document(comparison))
    elif options.format == "csv":
        output.print_csv(summary_sheet(comparison, options.timings))
    else:
        for sheet in readable_sheets(comparison, options.timings):
            output.print_sheet(sheet._replace(header=[sheet.title, *sheet.header[1:]]))
            print()
        print(method_text(comparison.plan))
