"""`narm inspect` and `narm algorithms`."""

import argparse
from pathlib import Path

from narm_core.algorithms.declaration import Algorithm, Parameter
from narm_core.algorithms.registry import ALGORITHMS, algorithm_named
from narm_core.algorithms.weighted import EXAMPLE
from narm_core.export.document import table_document
from narm_core.export.files import SHEET_SUFFIXES, check_target, export_table
from narm_core.export.sheets import Sheet, cell_text
from narm_core.export.tabulating import columns_sheet
from narm_desktop import output
from narm_desktop.reading_options import DATA_HELP, add_reading_options, open_from_options


def add_command(commands: output.Commands) -> None:
    inspect = commands.add_parser("inspect", help="show how a table is read")
    inspect.set_defaults(run=_inspect)
    inspect.add_argument("data", type=Path, nargs="+", metavar="DATA", help=DATA_HELP)
    inspect.add_argument("--format", choices=("table", "json"), default="table")
    inspect.add_argument(
        "--export", type=Path, metavar="FILE", help="write the prepared table (.csv, .xlsx)"
    )
    add_reading_options(inspect)

    algorithms = commands.add_parser("algorithms", help="list the algorithms and their parameters")
    algorithms.set_defaults(run=_algorithms)
    algorithms.add_argument("name", nargs="?", metavar="NAME", help="show this one in full")


def _inspect(options: argparse.Namespace) -> None:
    if options.export:
        check_target(options.export, SHEET_SUFFIXES, options.data)
    dataset = open_from_options(options.data, options)
    table = dataset.table
    for note in table.notes:
        output.print_note(note)
    if options.export:
        export_table(options.export, table, dataset.paths)
        output.print_note(f"Wrote {table.rows:,} rows to {options.export}.")
    if options.format == "json":
        output.print_note(f"{dataset.design.line}.")
        output.print_json(table_document(table))
    else:
        print(f"{table.rows:,} rows, {len(table.columns):,} columns")
        print(output.harmless(f"{dataset.design.line}."))
        output.print_sheet(columns_sheet(table))


def _algorithms(options: argparse.Namespace) -> None:
    if options.name:
        _describe(algorithm_named(options.name))
        return
    rows = [(a.name, a.min_support, a.min_confidence, a.advice) for a in ALGORITHMS.values()]
    output.print_sheet(Sheet("Algorithms", ("name", "support", "confidence", "use"), rows))


def _describe(algorithm: Algorithm) -> None:
    print(f"{algorithm.title}. {algorithm.advice}\n{algorithm.citation}")
    sums = f', or a sum such as "{EXAMPLE}"' * bool(algorithm.sums)
    print(f"Objectives: {', '.join(algorithm.objectives) or 'its own'}{sums}\n")
    rows = [(p.name, cell_text(p.default), _allowed(p), p.help) for p in algorithm.parameters]
    output.print_sheet(Sheet("Parameters", ("--set", "default", "allowed", "meaning"), rows))


def _allowed(parameter: Parameter) -> str:
    if isinstance(parameter.default, bool):
        return "true, false"
    if parameter.picks_several:
        return f"{parameter.minimum} to {parameter.maximum} measures"
    return ", ".join(parameter.choices) or f"{parameter.minimum:,} to {parameter.maximum:,}"
