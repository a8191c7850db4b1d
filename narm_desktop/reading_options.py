"""The command line's options on reading and preparing, and the table that they make."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from narm_core.loading import Replay as Replay
from narm_core.loading import load
from narm_core.table.dataset import Dataset
from narm_core.table.design.model import DesignChoice
from narm_core.table.notices import Notice
from narm_core.table.options import ReadOptions
from narm_core.table.recipe.arguments import STEP_OPTIONS, RecipeOptions
from narm_desktop.options import add_options
from narm_desktop.output import print_note

DATA_HELP = "a table file; several are stacked by column name"


def add_reading_options(parser: ArgumentParser) -> None:
    for title, description, kinds in (
        ("reading", "What is not given is worked out from the file.", [ReadOptions]),
        ("preparing", None, [RecipeOptions]),
        ("steps", "Each can be repeated. They are taken in the order given.", STEP_OPTIONS),
        ("rows", "With none of these, it is worked out from the values.", [DesignChoice]),
    ):
        add_options(parser.add_argument_group(title, description), *kinds)


def open_from_options(
    paths: Sequence[Path], namespace: Namespace, replay: Replay | None = None
) -> Dataset:
    """Several files are stacked. Also prints what the user should know about the table."""
    dataset = load(paths, vars(namespace), print_note, replay)
    print_notices(dataset)
    return dataset


def print_notices(dataset: Dataset) -> None:
    for remark in dict.fromkeys(dataset.remarks):
        print_note(remark)
    for notice in dataset.notices:
        print_note(notice.message + _remedy(notice, dataset))


def _remedy(notice: Notice, dataset: Dataset) -> str:
    column, *others = map(dataset.source_name, (notice.column, *notice.others))
    if notice.fitting_type:
        return f' [--type "{column}={notice.fitting_type}"]'
    if notice.ways:
        return " [" + " or ".join(f'--read-as "{column}={way}"' for way in notice.ways) + "]"
    option = {
        "emptied": f'--restore "{column}" keeps them',
        "maybe zero": f'--recode "{column}={next(iter(notice.tokens), None)}=>0"',
        "maybe missing": f'--missing-in "{column}={next(iter(notice.tokens), None)}"',
        "strays": f'--categorical "{column}" keeps the words',
        "missing code": f'--missing-in "{column}={next(iter(notice.tokens), None)}"',
        "codes set aside": f'--restore "{column}" keeps them as values',
        "lone values": f'--missing-in "{column}={next(iter(notice.tokens), None)}"',
        "counts": f'--count "{column}"',
        "till lines": f'--group-by "{column}" --items "{"".join(others)}"; '
        '--per-group "lines=count()" adds a summary',
        "lists": f'--split "{column}"',
        "spellings": f'--recode "{column}=OLD=>NEW"',
        "unclear dates": "--dates day-first or month-first or year-first",
    }.get(notice.kind)
    return f" [{option}]" if option else ""
