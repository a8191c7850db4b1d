"""What a comparison is asked to run."""

from dataclasses import dataclass, field
from functools import cached_property

from msgspec import structs

from narm_core.algorithms.fronts import front_measures
from narm_core.compare.variants import Variant
from narm_core.errors import InputError
from narm_core.rules.rule import Rule
from narm_core.settings import Settings
from narm_core.table.dataset import Dataset, told_apart
from narm_core.templates.scheme import Scheme

DEFAULT_ALGORITHMS = ("auto", "vmo", "genetic", "cvnar")
DEFAULT_SEEDS = 5
MAX_SEEDS = 100
PROVER = "exact"


@dataclass(frozen=True, eq=False)
class Subject:
    """A table that every algorithm is run on."""

    dataset: Dataset
    scheme: Scheme = field(default_factory=Scheme)
    planted: tuple[Rule, ...] = ()


@dataclass(frozen=True, eq=False)
class Plan:
    """Every algorithm on every table with every seed. Raises InputError if it cannot be run."""

    subjects: tuple[Subject, ...]
    algorithms: tuple[str, ...] = DEFAULT_ALGORITHMS
    """Each is a name, or the text of a Variant."""
    seeds: int = DEFAULT_SEEDS
    shared: Settings = field(default_factory=Settings)
    """What all algorithms have in common: the first seed, and any budget, threshold or objective.

    The objective goes to the algorithms that take it; the others keep their own.
    """
    prove_optimum: bool = True

    def __post_init__(self) -> None:
        if not self.subjects or not self.algorithms:
            raise InputError("Choose at least one table and one algorithm to compare.")
        if not 1 <= self.seeds <= MAX_SEEDS:
            raise InputError(
                f"The number of seeds must be from 1 to {MAX_SEEDS}, not {self.seeds}."
            )
        for text in self.algorithms:
            for seed in (self.seed_range[0], self.seed_range[-1]):
                self.settings(text, seed)
        declared, objective = (
            [variant.algorithm for variant in self.variants],
            self.shared.objective,
        )
        if objective is not None and not any(each.takes_objective(objective) for each in declared):
            for each in (each for each in declared if each.sums):
                each.resolve(Settings(each.name, objective=objective))  # says what is wrong with it
            taken = dict.fromkeys(name for each in declared for name in each.objectives)
            raise InputError(
                f'None of these algorithms can use the objective "{self.shared.objective}". '
                f"They take: {', '.join(taken) or 'none, since their own are built in'}."
            )

    @property
    def seed_range(self) -> range:
        return range(self.shared.seed, self.shared.seed + self.seeds)

    @property
    def runs(self) -> int:
        return len(self.subjects) * len(self.algorithms) * self.seeds

    @property
    def variants(self) -> list[Variant]:
        return list(map(Variant.parse, self.algorithms))

    @property
    def searches(self) -> tuple[str, ...]:
        """The algorithms that will run, including the one that proves the optimum."""
        proves = any(map(self.has_optimum, self.algorithms))
        names = (variant.algorithm.name for variant in self.variants)
        return tuple(dict.fromkeys([*names, *([PROVER] if proves else [])]))

    @cached_property
    def front_measures(self) -> tuple[str, ...]:
        """Those of the first variant that searches for a front; all runs are measured on them."""
        asked = (front_measures(self.settings(text, self.shared.seed)) for text in self.algorithms)
        return next(filter(None, asked), ())

    def has_optimum(self, variant: str) -> bool:
        """Whether its runs are measured against the proved optimum."""
        return self.prove_optimum and Variant.parse(variant).algorithm.uses_templates

    def settings(self, variant: str, seed: int) -> Settings:
        """The resolved settings of one run."""
        return Variant.parse(variant).applied(structs.replace(self.shared, seed=seed))

    def name_of(self, subject: Subject) -> str:
        return told_apart([other.dataset for other in self.subjects])[self.subjects.index(subject)]
