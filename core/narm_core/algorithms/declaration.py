"""What an algorithm declares about itself. Forms, options and validation all come from this."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

from msgspec import structs

from narm_core.algorithms.job import Frame, Job, Step
from narm_core.algorithms.weighted import BUILT_IN, EXAMPLE, parse_sum, plain_names, sum_text
from narm_core.declaring import check_limits
from narm_core.errors import InputError, suggest
from narm_core.settings import ParameterValue, Settings

_NOT_FOR_ITEMS = ("seed", "budget", "min_numeric", "max_numeric")
RISING = (
    *("support", "confidence", "lift", "leverage", "certainty_factor", "accuracy", "gain"),
    *("sensitivity", "reverse_confidence", "specificity", "equivalence"),
)
"""The measures that never fall as a rule loses exceptions or omissions, and that peak where
`template_search.regions` looks for it."""
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class Parameter:
    """Its type is that of its default. A number has a range; a string has choices."""

    name: str
    label: str
    help: str
    default: ParameterValue
    minimum: float = 0
    maximum: float = 1
    choices: tuple[str, ...] = ()
    """With a `maximum` above 1, from `minimum` to so many of them are picked, joined by commas."""
    objective: str = ""
    """The only objective under which it has any effect, if there is one."""

    @property
    def picks_several(self) -> bool:
        return bool(self.choices) and self.maximum > 1

    def checked(self, value: ParameterValue) -> ParameterValue:
        """The value in the parameter's own type; text from the command line is converted."""
        text = str(value).strip().lower()
        if self.picks_several:
            return self._picked(text)
        if isinstance(self.default, bool | str):
            options = _TRUTH if isinstance(self.default, bool) else {c: c for c in self.choices}
            if text not in options:
                raise InputError(f'{self.name} cannot be "{value}". {suggest(text, options)}')
            return options[text]
        try:
            number = float(text)
        except ValueError:
            number = math.nan
        whole = isinstance(self.default, int)
        if not self.minimum <= number <= self.maximum or (whole and not number.is_integer()):
            raise InputError(
                f"{self.name} must be a {'whole ' if whole else ''}number from "
                f"{self.minimum:,} to {self.maximum:,}, not {value}."
            )
        return int(number) if whole else number

    def _picked(self, text: str) -> str:
        picked = dict.fromkeys(re.findall(r"\w+", plain_names(text)))
        for word in picked:
            if word not in self.choices:
                raise InputError(f'{self.name} cannot hold "{word}". {suggest(word, self.choices)}')
        if not self.minimum <= len(picked) <= self.maximum:
            raise InputError(
                f"{self.name} must name {self.minimum} to {self.maximum}, as in {self.default}."
            )
        return ",".join(picked)


@dataclass(frozen=True)
class Algorithm:
    name: str
    title: str
    group: Literal["auto", "items", "template", "free", "baseline"]
    """Template algorithms optimise one template at a time; the others choose their own columns."""
    advice: str
    """One line on when to use it."""
    citation: str
    search: Callable[[Job], Iterator[Step]]
    parameters: tuple[Parameter, ...] = ()
    objectives: tuple[str, ...] = ()
    """The objectives it takes, its default first; none if its own is built in."""
    sums: Literal["", "any", "rising"] = ""
    """Whether it also takes a weighted sum: any, or only positive weights on `RISING` measures."""
    objective_defaults: Mapping[str, Mapping[str, ParameterValue]] = field(default_factory=dict)
    """The parameters that have another default under an objective."""
    min_support: float = 0.0
    min_confidence: float = 0.0
    min_numeric: int = 0
    max_numeric: int | None = None
    joins_rules: bool = False
    """Whether it makes ORs although it uses no templates."""
    replay: Callable[[Job], list[Frame]] | None = None
    """The course of one search, for a job whose rules all hold the same two numeric columns."""

    @property
    def uses_templates(self) -> bool:
        return self.group == "template"

    @property
    def takes_alternatives(self) -> bool:
        return self.uses_templates or self.joins_rules

    def takes(self, setting: str) -> bool:
        """Whether that field of Settings has any effect on it."""
        return {
            "objective": bool(self.objectives),
            **dict.fromkeys(("or_left", "or_right", "or_support"), self.takes_alternatives),
            "rules_per_template": self.uses_templates,
            "fold": self.group != "auto",
            **dict.fromkeys(_NOT_FOR_ITEMS, self.group != "items"),
        }.get(setting, True)

    def with_defaults(self, settings: Settings) -> Settings:
        """The settings, unchecked, with this algorithm's defaults in every gap."""
        defaults = {
            name: getattr(self, name)
            for name in ("min_support", "min_confidence", "min_numeric", "max_numeric")
            if getattr(settings, name) is None
        }
        # One end of the numeric range that the user gave moves the default of the other.
        if settings.max_numeric is not None and "min_numeric" in defaults:
            defaults["min_numeric"] = min(self.min_numeric, max(settings.max_numeric, 0))
        if settings.min_numeric is not None and defaults.get("max_numeric"):
            defaults["max_numeric"] = max(defaults["max_numeric"], settings.min_numeric)
        if settings.objective is None and self.objectives:
            defaults["objective"] = self.objectives[0]
        parameters = self.default_parameters(settings.objective) | settings.parameters
        return structs.replace(settings, parameters=parameters, **defaults)

    def default_parameters(self, objective: str | None) -> dict[str, ParameterValue]:
        usual = {parameter.name: parameter.default for parameter in self.parameters}
        return {**usual, **self.objective_defaults.get(objective or "", {})}

    def takes_objective(self, objective: str | None) -> bool:
        try:
            return self._objective(objective) is not None
        except InputError:
            return False

    def resolve(self, settings: Settings) -> Settings:
        """As `with_defaults`, but checked."""
        objective = self._objective(settings.objective)
        filled = self.with_defaults(structs.replace(settings, objective=objective))
        resolved = structs.replace(filled, parameters=self._parameters(filled.parameters))
        _check_ranges(resolved)
        if (resolved.or_left or resolved.or_right) and not self.takes_alternatives:
            raise InputError(
                f"{self.title} gives no OR. Choose auto or a template algorithm, such as vmo."
            )
        if resolved.rules_per_template > 1 and not self.uses_templates:
            raise InputError(
                f"{self.title} has no templates, so it cannot give several rules for one. "
                "Choose a template algorithm, such as vmo or genetic."
            )
        return resolved

    def _objective(self, wanted: str | None) -> str | None:
        if wanted is None:
            return self.objectives[0] if self.objectives else None
        if (plain := wanted.strip().lower()) in self.objectives:
            return plain
        takes = ", ".join(self.objectives) or "none, since its own is built in"
        takes += f', or a sum such as "{EXAMPLE}"' * bool(self.sums)
        try:
            if not self.sums or plain in BUILT_IN:
                raise InputError("")
            weights = parse_sum(wanted)
            if self.sums == "rising":
                _check_rising(weights)
        except InputError as error:
            refusal = f'{self.title} cannot use the objective "{wanted}".', str(error)
            raise InputError(" ".join([*filter(None, refusal), f"It takes: {takes}."])) from None
        return sum_text(weights)

    def _parameters(self, given: dict[str, ParameterValue]) -> dict[str, ParameterValue]:
        declared = {parameter.name: parameter for parameter in self.parameters}
        for name in given:
            if name not in declared:
                raise InputError(
                    f'{self.title} has no parameter "{name}". {suggest(name, declared)}'
                )
        return {name: p.checked(given.get(name, p.default)) for name, p in declared.items()}


def _check_rising(weights: Mapping[str, float]) -> None:
    if min(weights.values()) < 0 or not set(weights) <= set(RISING):
        raise InputError(f"Its proof needs positive weights on some of: {', '.join(RISING)}.")


def _check_ranges(settings: Settings) -> None:
    check_limits(settings)
    fewest, most = settings.min_numeric or 0, settings.max_numeric
    if most is not None and most < fewest:
        raise InputError(
            f"The greatest number of numeric columns must be at least {fewest:,}, not {most:,}."
        )
