"""The command line that repeats a run."""

from narm_core.algorithms.registry import algorithm_named
from narm_core.export.sheets import cell_text
from narm_core.export.shells import command_line
from narm_core.results import Run
from narm_core.settings import Settings
from narm_core.table.recipe_arguments import table_arguments
from narm_core.templates.items import scheme_arguments

_ALWAYS_STATED = ("algorithm", "seed")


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
    arguments = []
    for name in Settings.__struct_fields__:
        value = getattr(settings, name)
        if name != "parameters" and (name in _ALWAYS_STATED or value != getattr(defaults, name)):
            option = f"--{name.replace('_', '-')}"
            arguments += [option] if value is True else [option, cell_text(value)]
    for name, value in settings.parameters.items():
        if value != defaults.parameters.get(name):
            arguments += ["--set", f"{name}={cell_text(value)}"]
    return arguments
