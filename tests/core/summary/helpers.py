from narm_core.inference.analysis import Analysis
from narm_core.rules.matching import count_rule
from narm_core.rules.rule import Rule
from narm_core.summary.asking import left_out_by_name
from narm_core.summary.confounders import Rivals
from narm_core.summary.effects import Effect
from narm_core.templates.space import build_space


def effect_of(table, scheme, condition, then):
    """Of a rule of one condition, with no search."""
    analysis, key = Analysis(build_space(table, scheme)), (((condition,),), ((then,),))
    rule = Rule(*key, count_rule(table, *key))
    return Effect(analysis, rule, lambda: Rivals(analysis, left_out_by_name(scheme)))
