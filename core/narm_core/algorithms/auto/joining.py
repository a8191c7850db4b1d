"""ORs, where the user allows them: listed rules that differ only in one side's values or bounds."""

from collections.abc import Sequence

from msgspec import structs

from narm_core.algorithms.auto.proposing import judged
from narm_core.algorithms.auto.subgroups import SearchSpace
from narm_core.rules.rule import Rule, RuleKey, columns_of
from narm_core.rules.thresholds import min_rows
from narm_core.settings import Settings


def joined(listing: Sequence[Rule], settings: Settings, space: SearchSpace) -> tuple[Rule, ...]:
    """Each rule joins the first one above it that it can. The parts are folded under the whole."""
    rules: list[Rule] = []
    for rule in listing:
        for place, host in enumerate(rules):
            key = _union(host, rule, settings)
            whole = None if key is None else judged(space, key)
            if whole is not None and _improves(whole, host, settings):
                is_plain = len(host.antecedent) == len(host.consequent) == 1
                parts = [structs.replace(r, folded=()) for r in (host, rule)[not is_plain :]]
                folded = (*parts, *host.folded, *rule.folded)
                rules[place] = structs.replace(whole, fitness=host.fitness, folded=folded)
                break
        else:
            rules.append(rule)
    return tuple(rules)


def _union(host: Rule, rule: Rule, settings: Settings) -> RuleKey | None:
    left, right = host.key
    if host.trend or rule.trend:
        return None
    if (columns_of(left), columns_of(right)) != tuple(map(columns_of, rule.key)):
        return None
    if right == rule.consequent and len(left) <= settings.or_left:
        return left + rule.antecedent, right
    if left == rule.antecedent and len(right) <= settings.or_right:
        return left, right + rule.consequent
    return None


def _improves(whole: Rule, host: Rule, settings: Settings) -> bool:
    gained = whole.counts.both - host.counts.both
    is_supported = whole.verdict == "supported"
    return is_supported and gained >= min_rows(settings.or_support, host.counts.total)
