"""A profile: a scheme and its settings, kept apart from any table."""

from pathlib import Path

import msgspec

from narm_core.algorithms.registry import algorithm_named
from narm_core.atomic import replacing
from narm_core.errors import InputError
from narm_core.project.study import Study
from narm_core.project.versions import NewerFileError, check_header, unreadable
from narm_core.settings import Settings
from narm_core.table.design.model import DesignChoice
from narm_core.table.options import Edits
from narm_core.table.recipe.parts import column_of, parts_of
from narm_core.table.recipe.steps import LookUp
from narm_core.table.replay import DesignRecord, Treatment, treatment_of
from narm_core.templates.scheme import Scheme
from narm_core.upgrading import FORMAT, decoded

PROFILE_SUFFIX = ".narm-profile"
_KIND = "narm-profile"
_MAX_BYTES = 64 * 2**20


class Profile(msgspec.Struct, frozen=True):
    scheme: Scheme
    settings: Settings
    treatment: Treatment | None = None
    """What makes the columns that the scheme names, and what the user said the rows are."""


def profile_of(study: Study) -> Profile:
    """Without filters, left-out columns and other files, which belong to that one table."""
    whole, edits = treatment_of(study.dataset), study.dataset.edits
    steps = tuple(step for step in edits.steps if not isinstance(step, LookUp))
    recipe = msgspec.structs.replace(
        edits,
        filters=(),
        left_out=(),
        stacked=(),
        file_column="",
        steps=steps,
        design=DesignChoice(),
    )
    design = (
        DesignRecord() if whole.design.guessed else msgspec.structs.replace(whole.design, line="")
    )
    if (recipe, design) == (Edits(), DesignRecord()):
        return Profile(study.scheme, study.settings)
    named = {edits.count, edits.design.unit, edits.design.time, *map(column_of, parts_of(recipe))}
    named.update(key for step in steps for key in step.uses)
    types = {key: type for key, type in whole.types_read.items() if key in named}
    return Profile(
        study.scheme, study.settings, Treatment(recipe=recipe, design=design, types_read=types)
    )


def write_profile(path: Path, profile: Profile) -> None:
    document = {"kind": _KIND, "format": FORMAT, **msgspec.structs.asdict(profile)}
    with replacing(path) as stream:
        stream.write(msgspec.json.format(msgspec.json.encode(document)) + b"\n")


def read_profile(path: Path) -> Profile:
    """Its settings are valid. Its scheme still has to be adapted to the table at hand."""
    try:
        with path.open("rb") as stream:
            text = stream.read(_MAX_BYTES + 1)
        if len(text) > _MAX_BYTES:
            raise ValueError(f"it is over the limit of {_MAX_BYTES // 2**20} MB")
        profile = decoded(text, Profile, check_header(path, text, _KIND))
        algorithm_named(profile.settings.algorithm).resolve(profile.settings)
    except OSError as error:
        raise unreadable(path, error) from error
    except NewerFileError:
        raise
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise InputError(
            f'"{path.name}" is not a profile that can be used ({str(error).rstrip(".")}). '
            "Choose a file that was written by Save profile."
        ) from error
    return profile
