"""Rules with other conditions in place of theirs, and with sentences to match."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from itertools import compress

from msgspec import structs

from narm_core.conditions import Condition
from narm_core.results import OtherData
from narm_core.rules.rule import Rule, RuleKey, conditions_of

_ORDINARY_WORD = re.compile(r"[a-z]+|[A-Z][a-z]?|\d+")


class Rewriter:
    """`change` gives None for a condition that must go, which takes its rule along.

    The evidence names a column only if `may_say` allows it.
    """

    def __init__(
        self,
        change: Callable[[Condition], Condition | None],
        names: Mapping[str, str],
        may_say: Callable[[str], bool] = lambda _: True,
    ) -> None:
        self._change, self._names, self._may_say = cache(change), names, may_say
        # A column called "rows" or "time" must not change those words in a sentence.
        self._phrases = {
            form.format(old): form.format(new)
            for old, new in names.items()
            for form in (('"{}"', "by {}") if _ORDINARY_WORD.fullmatch(old) else ("{}",))
        }

    def key(self, key: RuleKey) -> RuleKey | None:
        if not all(map(self._change, conditions_of(key[0] + key[1]))):
            return None
        left, right = (
            tuple(tuple(filter(None, map(self._change, part))) for part in side) for side in key
        )
        return left, right

    def rules(self, rules: Iterable[Rule]) -> tuple[Rule, ...]:
        return tuple(filter(None, map(self._rule, rules)))

    def other_data(self, others: Iterable[OtherData]) -> tuple[OtherData, ...]:
        def rewritten(other: OtherData) -> OtherData:
            rules = list(map(self._rule, other.rules))
            figures = tuple(compress(other.figures, rules))
            return OtherData(other.name, other.rows, tuple(filter(None, rules)), figures)

        return tuple(map(rewritten, others))

    def text(self, text: str) -> str:
        return _reworded(text, self._phrases)

    def _rule(self, rule: Rule) -> Rule | None:
        if (key := self.key(rule.key)) is None:
            return None
        if evidence := rule.evidence:
            # Its verdict holds only beside those columns.
            if not all(map(self._may_say, evidence.beside)):
                return None
            names = (self._names.get(n, n) if self._may_say(n) else "" for n in evidence.columns)
            evidence = evidence.renamed(dict(zip(evidence.columns, names, strict=True)))
        trend = rule.trend and structs.replace(rule.trend, column=key[0][0][0].column)
        changed = {"evidence": evidence, "trend": trend, "folded": self.rules(rule.folded)}
        return structs.replace(rule, antecedent=key[0], consequent=key[1], **changed)


def mentions(text: str, phrases: Iterable[str]) -> bool:
    return _reworded(text, dict.fromkeys(phrases, "")) != text


def _reworded(text: str, phrases: Mapping[str, str]) -> str:
    """Whole words, in one pass and the longest first, so that none is replaced twice or in part."""
    found = sorted((phrase for phrase in phrases if phrase in text), key=len, reverse=True)
    if not found:
        return text
    pattern = rf"(?<!\w)(?:{'|'.join(map(re.escape, found))})(?!\w)"
    return re.sub(pattern, lambda match: phrases[match[0]], text)
