"""The command line that repeats a run."""

from itertools import pairwise

from msgspec import structs

from narm_core.algorithms.registry import algorithm_named
from narm_core.declaring import arguments, as_words
from narm_core.export.disclosure import WITHHELD, Disclosure
from narm_core.export.sheets import cell_text
from narm_core.export.shells import command_line
from narm_core.results import Run
from narm_core.settings import Settings
from narm_core.table.recipe.arguments import as_options, recipe_arguments, table_arguments
from narm_core.templates.items import scheme_arguments


def command_arguments(run: Run) -> list[str]:
    """What follows `narm`."""
    return ["mine", *table_arguments(run.dataset), *_search_arguments(run)]


def command_for(run: Run) -> str:
    return command_line("narm", command_arguments(run))


def shared_command(run: Run) -> tuple[str, str | None]:
    """For a report: without the folder, which may name the user, and without what may not go.

    Also a sentence that says so, if any value is withheld.
    """
    dataset, disclosure = run.dataset, Disclosure(run.dataset, run.scheme, run.result.rules)
    whole = [*arguments(dataset.options), *recipe_arguments(as_options(dataset, False))]
    told = [disclosure.argument(*pair) for pair in whole]
    files = table_arguments(dataset, with_folder=False)[: 1 + len(dataset.edits.stacked)]
    marks = {pair for pair, old in zip(told, whole, strict=True) if pair != old}
    once = [
        pair
        for before, pair in pairwise([None, *told])
        if pair and (pair != before or pair not in marks)
    ]
    line = command_line("narm", ["mine", *files, *as_words(once), *_search_arguments(run)])
    note = (
        f"In the command, {WITHHELD} stands for values that were replaced or left out. "
        "Copy as command, in the project, gives it whole."
    )
    return line, note if marks else None


def _search_arguments(run: Run) -> list[str]:
    return [
        *scheme_arguments(run.dataset.table, run.scheme),
        *_settings_arguments(run.result.settings),
    ]


def _settings_arguments(settings: Settings) -> list[str]:
    algorithm = algorithm_named(settings.algorithm)
    defaults = algorithm.resolve(Settings(settings.algorithm))
    usual = algorithm.default_parameters(settings.objective)
    # No algorithm and no seed is None, so those two are always stated.
    pairs = list(arguments(settings, structs.replace(defaults, algorithm=None, seed=None)))
    for name, value in settings.parameters.items():
        if value != usual.get(name):
            pairs.append(("--set", f"{name}={cell_text(value)}"))
    return as_words(pairs)
