"""`narm apply`."""

import argparse
from pathlib import Path

from narm_core.export.document import applied_document, json_bytes, read_rules, read_treatment
from narm_core.export.files import (
    SHEET_SUFFIXES,
    check_target,
    export_bytes,
    export_sheets,
    export_table,
    refuse_source,
)
from narm_core.export.tabulating import applied_sheet, summary_sheet
from narm_core.mining import retested
from narm_core.rules.applying import with_rule_columns
from narm_core.table.options import Edits
from narm_core.table.recipe_text import recipe_lines
from narm_desktop import output
from narm_desktop.reading_options import DATA_HELP, Replay, add_reading_options, open_from_options

_SUFFIXES = (*SHEET_SUFFIXES, ".json")


def add_command(commands: output.Commands) -> None:
    parser = commands.add_parser("apply", help="count saved rules on another table")
    parser.set_defaults(run=_apply)
    parser.add_argument("rules", type=Path, metavar="RULES.json", help="rules exported as JSON")
    parser.add_argument("data", type=Path, nargs="+", metavar="DATA", help=DATA_HELP)
    parser.add_argument(
        "--as-is", action="store_true", help="do not treat it as the rules' first table was treated"
    )
    output.add_output_options(parser, _SUFFIXES)
    parser.add_argument(
        "--rows",
        type=Path,
        metavar="FILE",
        help="also write the table, with the rules that each row meets (.csv, .xlsx)",
    )
    add_reading_options(parser)


def _apply(options: argparse.Namespace) -> None:
    sources = [*options.data, options.rules]
    for target, suffixes in ((options.output, _SUFFIXES), (options.rows, SHEET_SUFFIXES)):
        if target:
            check_target(target, suffixes, sources)
    before = read_rules(options.rules)
    replay = None if options.as_is else Replay(read_treatment(options.rules), options.rules.parent)
    dataset = open_from_options(options.data, options, replay)
    if dataset.edits != Edits():
        output.print_note(
            "\n  ".join(["Prepared:", *(line.text for line in recipe_lines(dataset))])
        )
    table, sources = dataset.table, [*sources, *dataset.paths]
    for note in (*table.notes, f"{dataset.design.line}."):
        output.print_note(note)
    if options.output:
        refuse_source(options.output, sources)
    after = retested(before, table)
    if options.rows:
        export_table(options.rows, with_rule_columns(table, after), sources)
    if options.output and options.output.suffix.lower() == ".json":
        export_bytes(options.output, json_bytes(applied_document(table, before, after)))
    elif options.output:
        export_sheets(options.output, [applied_sheet(before, after)], sources)
    elif options.format == "json":
        output.print_json(applied_document(table, before, after))
    elif options.format == "csv":
        output.print_csv(applied_sheet(before, after))
    else:
        output.print_sheet(summary_sheet(after, before))
