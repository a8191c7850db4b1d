"""The command line that repeats a run."""

from msgspec import structs

from narm_core.algorithms.registry import algorithm_named
from narm_core.declaring import arguments, as_words
from narm_core.export.sheets import cell_text
from narm_core.export.shells import command_line
from narm_core.results import Run
from narm_core.settings import Settings
from narm_core.table.recipe_arguments import table_arguments
from narm_core.templates.items import scheme_arguments


def command_arguments(run: Run, *, with_folder: bool = True) -> list[str]:
    """What follows `narm`. Files to be shared leave the folder out: it may name the user."""
    dataset = run.dataset
    return [
        "mine",
        *table_arguments(dataset, with_folder=with_folder),
        *scheme_arguments(dataset.table, run.scheme),
        *_settings_arguments(run.result.settings),
    ]


def command_for(run: Run, *, with_folder: bool = True) -> str:
    return command_line("narm", command_arguments(run, with_folder=with_folder))


def _settings_arguments(settings: Settings) -> list[str]:
    defaults = algorithm_named(settings.algorithm).resolve(Settings(settings.algorithm))
    # No algorithm and no seed is None, so those two are always stated.
    pairs = list(arguments(settings, structs.replace(defaults, algorithm=None, seed=None)))
    for name, value in settings.parameters.items():
        if value != defaults.parameters.get(name):
            pairs.append(("--set", f"{name}={cell_text(value)}"))
    return as_words(pairs)
