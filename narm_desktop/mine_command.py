"""`narm mine`."""

import argparse
from pathlib import Path

from msgspec import structs

from narm_core.algorithms.job import Job
from narm_core.algorithms.registry import ALGORITHMS
from narm_core.answering import Answer, answer_to
from narm_core.errors import InputError
from narm_core.export.document import run_document
from narm_core.export.effects import with_effects
from narm_core.export.files import RULE_SUFFIXES, check_target, export_rules
from narm_core.export.findings import terminal_sheet
from narm_core.export.tabulating import rules_sheet, summary_sheet
from narm_core.mining import Progress, finish, mine_steps, prepare
from narm_core.project.profile import read_profile
from narm_core.results import Result, Run
from narm_core.rules.measures import SORT_KEYS, sorted_by
from narm_core.rules.rule import Rule
from narm_core.selection.cover import USUAL_SHARE, Aim, covering_rules, parse_aim
from narm_core.settings import Settings
from narm_core.table.table import Table
from narm_core.templates.adapting import adapt_scheme
from narm_core.templates.scheme import Scheme
from narm_desktop import output
from narm_desktop.reading_options import DATA_HELP, Replay, add_reading_options, open_from_options
from narm_desktop.scheme_options import add_scheme_options, scheme_from_options
from narm_desktop.settings_options import add_settings_options, given_settings


def add_command(commands: output.Commands) -> None:
    parser = commands.add_parser("mine", help="find rules in a table")
    parser.set_defaults(run=_mine)
    parser.add_argument("data", type=Path, nargs="+", metavar="DATA", help=DATA_HELP)
    add_scheme_options(parser)
    search = parser.add_argument_group("search", '"narm algorithms" lists the defaults of each.')
    search.add_argument("--algorithm", metavar="NAME", help=", ".join(ALGORITHMS))
    add_settings_options(search)
    search.add_argument(
        "--fold", action="store_true", default=None, help="rank and fold the rules as auto does"
    )
    search.add_argument(
        "--set", action="append", default=[], metavar="NAME=VALUE", help="an algorithm's parameter"
    )
    search.add_argument(
        "--profile", type=Path, metavar="FILE", help="a saved template and settings to start from"
    )
    parser.add_argument(
        "--sort", choices=SORT_KEYS, metavar="MEASURE", type=_as_key, help=", ".join(SORT_KEYS)
    )
    parser.add_argument(
        "--all", action="store_true", help="also list the rules that were set aside"
    )
    parser.add_argument(
        "--smallest-set",
        nargs="?",
        const="",
        metavar="ITEM",
        help="list only a few rules that together cover this Then, or the first rule's",
    )
    parser.add_argument(
        "--cover", type=float, metavar="FRACTION", help=f"the smallest set's aim ({USUAL_SHARE})"
    )
    output.add_output_options(parser, RULE_SUFFIXES)
    add_reading_options(parser)


def _as_key(name: str) -> str:
    return name.lower().replace("-", "_").replace(" ", "_")


def _mine(options: argparse.Namespace) -> None:
    if options.output:
        check_target(options.output, RULE_SUFFIXES, [*options.data, options.profile])
    profile = read_profile(options.profile) if options.profile else None
    settings = _settings(options, profile.settings if profile else Settings())
    treatment = profile.treatment if profile else None
    replay = Replay(treatment, options.profile.parent) if treatment else None
    dataset = open_from_options(options.data, options, replay)
    base = _adapted(profile.scheme, dataset.table) if profile else None
    scheme = scheme_from_options(dataset.table, options, base)
    aim = _aim(options, dataset.table)
    result = _search(prepare(dataset.table, scheme, settings, threads=options.jobs))
    rules = [*result.rules, *(result.set_aside if options.all else ())]
    for note in result.notes:
        output.print_note(note)
    if aim is not None:
        rules, coverage = covering_rules(dataset.table, rules, aim)
        output.print_note(coverage)
    _deliver(
        options,
        Run(dataset, scheme, result),
        sorted_by(rules, options.sort) if options.sort else rules,
    )
    if result.stopped:
        output.print_note("Stopped early; these are the rules found so far.")
        raise KeyboardInterrupt


def _aim(options: argparse.Namespace, table: Table) -> Aim | None:
    if options.smallest_set is None and options.cover is None:
        return None
    share = USUAL_SHARE if options.cover is None else options.cover
    return parse_aim(table, options.smallest_set, share)


def _settings(options: argparse.Namespace, base: Settings) -> Settings:
    given = given_settings(options)
    if given.get("algorithm", base.algorithm) != base.algorithm:
        base = structs.replace(base, objective=None, parameters={})
    parameters = dict(base.parameters)
    for assignment in options.set:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f'--set takes NAME=VALUE, not "{assignment}".')
        parameters[name.strip().replace("-", "_")] = value
    return structs.replace(base, parameters=parameters, **given)


def _adapted(scheme: Scheme, table: Table) -> Scheme:
    adapted, mismatches = adapt_scheme(scheme, table)
    for mismatch in mismatches:
        output.print_note(mismatch)
    return adapted


def _search(job: Job) -> Result:
    def show(progress: Progress) -> None:
        left = "" if progress.seconds_left is None else f", {progress.seconds_left:.0f} s left"
        output.show_progress(f"{progress.done:.0%}, {len(progress.rules):,} rules{left}")

    with output.stopping_on_interrupt(job.stop):
        output.show_progress("Starting; an algorithm's first run also compiles it…")
        return finish(mine_steps(job), show)


def _deliver(options: argparse.Namespace, run: Run, rules: list[Rule]) -> None:
    answer = answer_to(run)
    if options.output:
        export_rules(options.output, run, rules)
        output.print_note(f"Wrote {len(rules):,} rules to {options.output}.")
    elif options.format == "json":
        output.print_json(run_document(run, rules))
    elif options.format == "csv":
        output.print_csv(with_effects(rules_sheet(rules), answer, rules))
    else:
        _print_answer(answer, rules)
    # Auto's first note has said so, with the cause.
    if not rules and (run.result.rules or run.result.settings.algorithm != "auto"):
        output.print_note("No rule was found.")


def _print_answer(answer: Answer, rules: list[Rule]) -> None:
    is_question = answer.is_to_a_question
    for line in answer.lines() if is_question else filter(None, [answer.summary.known_text()]):
        # The run's notes have given the cause of an empty result.
        if rules or line != answer.why_no_rule:
            output.print_note(line)
    if answer.summary.giveaways:
        output.print_note("To search without such a column, add --leave-out COLUMN.")
    if rules:
        output.print_sheet(terminal_sheet(answer, rules) if is_question else summary_sheet(rules))
