"""Small tables, and what a user reads of their rules."""

import numpy as np
import pandas as pd

import narm_core
from narm_core.rules.rule import columns_of
from narm_core.rules.text import side_text


def mine(columns, **options):
    """Masks become columns of yes and no."""
    frame = pd.DataFrame(columns)
    flags = {name: np.where(frame[name], "yes", "no") for name in frame.select_dtypes(bool)}
    return narm_core.mine(frame.assign(**flags), jobs=1, **options)


def drawn(rng, chances):
    return rng.random(len(chances)) < chances


def noise(rng, rows, columns):
    return {f"noise{number}": rng.normal(size=rows) for number in range(columns)}


def ifs(rules):
    return [set(columns_of(rule.antecedent)) for rule in rules]


def thens(rules):
    return [columns_of(rule.consequent)[0] for rule in rules]


def links(rules):
    return [{condition.column for condition in rule.conditions} for rule in rules]


def texts(rules):
    return [side_text(rule.antecedent) for rule in rules]


def first_condition(rules):
    return rules[0].antecedent[0][0]
