"""A profile: a scheme and its settings, kept apart from any table."""

from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from narm_core.algorithms.registry import algorithm_named
from narm_core.atomic import replacing
from narm_core.errors import InputError
from narm_core.export.disclosure import Disclosure
from narm_core.project.versions import NewerFileError, check_header, unreadable
from narm_core.settings import Settings
from narm_core.table.recipe.replay import Treatment
from narm_core.templates.scheme import Scheme
from narm_core.upgrading import FORMAT, decoded

if TYPE_CHECKING:
    from narm_core.project.study import Study

PROFILE_SUFFIX = ".narm-profile"
_KIND = "narm-profile"
_MAX_BYTES = 64 * 2**20


class Profile(msgspec.Struct, frozen=True):
    scheme: Scheme
    settings: Settings
    treatment: Treatment | None = None
    """What makes the columns that the scheme names, and what the user said the rows are."""


def profile_of(study: "Study") -> Profile:
    disclosure = Disclosure(study.dataset, study.scheme)
    treatment = disclosure.for_profile()
    return Profile(
        disclosure.scheme(), study.settings, None if treatment == Treatment() else treatment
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
