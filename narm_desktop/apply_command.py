"""`narm apply`."""

import argparse
from pathlib import Path

from narm_core.errors import InputError
from narm_core.export.document import (
    applied_document,
    json_bytes,
    read_models,
    read_rules,
    read_scheme,
    read_treatment,
    rows_document,
)
from narm_core.export.files import (
    SHEET_SUFFIXES,
    check_target,
    export_bytes,
    export_rows,
    export_sheets,
    refuse_source,
)
from narm_core.export.tabulating import applied_sheet, summary_sheet, table_sheet
from narm_core.inference.replication import retested
from narm_core.summary.scoring import Scores
from narm_core.table.options import Edits
from narm_core.table.recipe.text import recipe_lines
from narm_desktop import output
from narm_desktop.reading_options import DATA_HELP, Replay, add_reading_options, open_from_options

_SUFFIXES = (*SHEET_SUFFIXES, ".json")
_ROWS_PRINTED = 20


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
        help="also write the table, with each row's expected value and rules (.csv, .xlsx)",
    )
    parser.add_argument(
        "--surprises", type=int, metavar="N", help="list the N rows that most surprise the rules"
    )
    parser.add_argument(
        "--best", type=int, metavar="N", help="list the N rows of which most is expected"
    )
    add_reading_options(parser)


def _check_counts(options: argparse.Namespace) -> None:
    for option, count in (("--surprises", options.surprises), ("--best", options.best)):
        if count is not None and count < 1:
            raise InputError(f"{option} takes a number of at least 1, not {count}.")
    if options.surprises and options.best:
        raise InputError("--surprises and --best each list their own rows. Choose one.")


def _apply(options: argparse.Namespace) -> None:
    sources = [*options.data, options.rules]
    for target, suffixes in ((options.output, _SUFFIXES), (options.rows, SHEET_SUFFIXES)):
        if target:
            check_target(target, suffixes, sources)
    _check_counts(options)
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
    scores = Scores(dataset, before, read_models(options.rules))
    if options.rows:
        export_rows(options.rows, scores.whole(), sources)
    if options.surprises or options.best or not scores.has_outcomes:
        _deliver_rows(options, scores, sources)
        return
    after = list(retested(before, table, read_scheme(options.rules)))
    if options.output and options.output.suffix.lower() == ".json":
        export_bytes(options.output, json_bytes(applied_document(table, before, after)))
    elif options.output:
        export_sheets(options.output, [applied_sheet(before, after, table)], sources)
    elif options.format == "json":
        output.print_json(applied_document(table, before, after))
    elif options.format == "csv":
        output.print_csv(applied_sheet(before, after, table))
    else:
        output.print_sheet(summary_sheet(after, before, table))


def _deliver_rows(options: argparse.Namespace, scores: Scores, sources: list[str]) -> None:
    """Rows in the place of rules: the best, the surprising, or those whose outcome is not known."""
    if options.surprises:
        chosen = scores.by_surprise[: options.surprises]
    elif options.best:
        chosen = scores.best(options.best)
        output.print_note(scores.outlook(options.best))
    else:
        is_glance = options.format == "table" and not options.output
        chosen = scores.by_rank[: _ROWS_PRINTED if is_glance else None]
        order = ", the highest expected first" if scores.models else ""
        output.print_note(f"The outcome is not known here, so these are rows{order}.")
        if len(chosen) < scores.table.rows and not options.rows:
            output.print_note(f"--rows FILE writes all {scores.table.rows:,}.")
    table, rows = scores.rows.dataset.table, scores.listing(chosen)
    if options.output and options.output.suffix.lower() == ".json":
        export_bytes(options.output, json_bytes(rows_document(table, rows)))
    elif options.output:
        export_rows(options.output, rows, sources)
    elif options.format == "json":
        output.print_json(rows_document(table, rows))
    else:
        show = output.print_csv if options.format == "csv" else output.print_sheet
        show(table_sheet(rows, as_written=True))
