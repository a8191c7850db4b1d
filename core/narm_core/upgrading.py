"""Decodes what a project, a profile or a rules file stores, in any format up to today's."""

import difflib
import re
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any, TypeAlias, TypeVar

import msgspec
from msgspec import inspect

from narm_core.rules.rule import Place, Reason, RuleKey, without
from narm_core.rules.text import side_text
from narm_core.table.formulas.upgrading import upgraded_formula

FORMAT = 3

Record = TypeVar("Record")
Fields: TypeAlias = dict[str, Any]
Upgrade: TypeAlias = Callable[[Fields], Fields]


def _compute(old: Fields) -> Fields:
    formula = old.get("formula")
    return old | {"formula": upgraded_formula(formula)} if isinstance(formula, str) else old


_REASONS: dict[str, Reason] = {
    "No row of this table": "no rows",
    "The condition holds": "if is usual",
    "The conclusion holds": "then is certain",
    "The conclusion is less": "opposite",
    "The conclusion is about": "slight",
    "The other side is fixed": "restates units",
    "It cannot be told apart": "too close",
    "the simpler rule": "no better",
    "rows with the same": "units",
    "neighbouring rows are": "series",
    "many rows are copies": "copies",
    "rows are not independent": "units",
}
"""By the words in which each was stored."""


def _rule(old: Fields) -> Fields:
    """Its evidence was stored as English, and the simpler rule as text."""
    if not isinstance(evidence := old.get("evidence"), dict) or "reason" in evidence:
        return old
    words, simpler = str(evidence.get("explanation", "")), evidence.get("simpler")
    reason = next((reason for sign, reason in _REASONS.items() if sign in words), "")
    new = {key: value for key, value in evidence.items() if key not in ("explanation", "simpler")}
    if unit := re.search("rows with the same (.+) are alike, and", words, re.DOTALL):
        new["alike_in"] = unit[1]
    if simpler:
        key = msgspec.convert([old.get("antecedent"), old.get("consequent")], RuleKey)
        texts = {" => ".join(map(side_text, without(key, at))): at for at in _places(key)}
        # A rename patched the text, and may have left it a little off.
        nearest = difflib.get_close_matches(str(simpler), texts, 1, 0.0)
        new["idle"] = texts[nearest[0]] if nearest else None
    return old | {"evidence": new | {"reason": reason}}


def _places(key: RuleKey) -> Iterator[Place]:
    for side, alternatives in enumerate(key):
        for number, alternative in enumerate(alternatives):
            if len(alternatives) > 1:
                yield Place(side, number)
            if len(alternative) > 1:
                yield from (Place(side, number, at) for at in range(len(alternative)))


FROM_FORMAT_2: dict[str, Upgrade] = {"Rule": _rule, "Compute": _compute}
"""By the name of a stored class: today's fields, from those that formats 1 and 2 wrote.

Fields that had their default may be absent. A class that only gains a field with a default needs
no entry.
"""


def decoded(
    stored: bytes | str, kind: type[Record], format: int, codec: ModuleType = msgspec.json
) -> Record:
    """Raises msgspec's errors for what does not fit, as decoding does."""
    if format < FORMAT and FROM_FORMAT_2:
        stored = codec.encode(_upgraded(codec.decode(stored), inspect.type_info(kind)))
    record: Record = codec.decode(stored, type=kind)
    return record


def _upgraded(data: Any, shape: inspect.Type) -> Any:
    """Follows the declared types, so that a column's name is never taken for a field's."""
    match shape, data:
        case inspect.Metadata(), _:
            return _upgraded(data, shape.type)
        case inspect.UnionType(), _:
            for member in shape.types:
                data = _upgraded(data, member)
        case inspect.StructType(tag_field=str(key)), dict() if data.get(key) != shape.tag:
            pass
        case inspect.StructType() | inspect.DataclassType(), dict():
            data = FROM_FORMAT_2.get(shape.cls.__name__, dict)(data)
            for field in shape.fields:
                if field.encode_name in data:
                    name = field.encode_name
                    data[name] = _upgraded(data[name], field.type)
        case inspect.DictType(), dict():
            return {k: _upgraded(v, shape.value_type) for k, v in data.items()}
        case inspect.CollectionType(), list():
            return [_upgraded(item, shape.item_type) for item in data]
        case inspect.TupleType(), list() if len(data) == len(shape.item_types):
            return [_upgraded(*pair) for pair in zip(data, shape.item_types, strict=True)]
    return data
