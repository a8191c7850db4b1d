"""The members of a project file, as docs/projects.md describes them."""

from collections.abc import Iterable
from typing import Annotated, TypeAlias
from zipfile import ZipInfo

from msgspec import Meta, Struct

from narm_core.errors import InputError
from narm_core.results import CurvePoint, OtherData, Result
from narm_core.rules.rule import Rule, Side
from narm_core.selection.query import Query
from narm_core.settings import Settings
from narm_core.table.options import Edits, ReadOptions
from narm_core.templates.scheme import Scheme

PROJECT_SUFFIX = ".narm"
KIND = "narm-project"
MANIFEST = "project.json"
_TABLES = "tables/"
_MAX_TABLE_BYTES = 4 * 2**30
_MAX_OTHER_BYTES = 2**29

Index: TypeAlias = Annotated[int, Meta(ge=0)]


class DatasetRecord(Struct):
    name: str
    table: Index
    path: str
    options: ReadOptions
    edits: Edits
    credit: str
    notes: tuple[str, ...]
    others: tuple[Index, ...] = ()
    """Earlier datasets, which its recipe stacks or looks columns up in."""
    rows_aside: tuple[Index, ...] = ()


class RunRecord(Struct):
    dataset: Index
    scheme: Scheme
    started: str


class StudyRecord(Struct):
    dataset: Index
    scheme: Scheme
    settings: Settings
    runs: list[RunRecord]
    shown_run: Index | None
    intended: Scheme | None = None


class Manifest(Struct):
    kind: str
    format: int
    application: str
    tables: Index
    datasets: list[DatasetRecord]
    studies: list[StudyRecord]
    current: Index
    comparisons: Index = 0
    shown_comparison: Index | None = None
    keeps_left_out: bool = False


class MarkRecord(Struct):
    antecedent: Side
    consequent: Side
    starred: bool
    note: str


class Annotations(Struct):
    """Like a run's result it is MessagePack, which keeps the infinities and NaN that JSON lacks."""

    own_rules: tuple[Rule, ...]
    planted: tuple[Rule, ...]
    marks: list[MarkRecord]
    queries: list[tuple[Index | None, Query]] = []
    other_data: list[tuple[Index, tuple[OtherData, ...]]] = []


class SubjectRecord(Struct):
    dataset: Index
    scheme: Scheme
    planted: tuple[Rule, ...]


class TrialRecord(Struct):
    subject: Index
    algorithm: str
    seed: int
    run: tuple[RunRecord, Result] | None
    scores: dict[str, int | float]
    curve: tuple[CurvePoint, ...]
    error: str


class ComparisonRecord(Struct):
    subjects: list[SubjectRecord]
    algorithms: tuple[str, ...]
    seeds: int
    shared: Settings
    prove_optimum: bool
    trials: list[TrialRecord]
    remarks: tuple[str, ...]
    stopped: bool


def comparison_member(comparison: int) -> str:
    return f"comparisons/{comparison}.msgpack"


def table_folder(table: int) -> str:
    return f"{_TABLES}{table}"


def annotations_member(study: int) -> str:
    return f"studies/{study}/annotations.msgpack"


def result_member(study: int, run: int) -> str:
    return f"studies/{study}/runs/{run}.msgpack"


class OversizedError(InputError):
    """Raised on saving as well, so that no project is written that could not be opened."""


def check_size(members: Iterable[ZipInfo]) -> None:
    unpacked = {True: 0, False: 0}
    for member in members:
        unpacked[member.filename.startswith(_TABLES)] += member.file_size
    for what, size, limit in (
        ("tables", unpacked[True], _MAX_TABLE_BYTES),
        ("rules", unpacked[False], _MAX_OTHER_BYTES),
    ):
        if size > limit:
            raise OversizedError(
                f"The project is too large: its {what} take {size / 2**20:,.0f} MB, and the limit "
                f"is {limit / 2**20:,.0f} MB. Keep fewer tables and runs in one project."
            )
