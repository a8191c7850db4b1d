import numpy as np

from narm_core.export.command import command_arguments
from narm_core.mining import mine_table
from narm_core.results import Run
from narm_core.settings import Settings
from narm_core.table.dataset import Dataset
from narm_core.templates.scheme import Scheme
from tests.support import table_of


def test_folding_puts_each_link_first_and_loses_no_rule():
    rng = np.random.default_rng(0)
    a, b, noise = rng.normal(size=(3, 600))
    table = table_of(
        a=a, b=b, noise=noise, p=np.where(a > 0.5, "y", "n"), q=np.where(b > 0, "y", "n")
    )
    settings = {"algorithm": "vmo", "objective": "leverage", "max_numeric": 2, "or_left": 1}
    plain, folded = (
        mine_table(table, Scheme(), Settings(**settings, budget=100_000, fold=fold))
        for fold in (False, True)
    )
    links = [{c.column for c in rule.conditions} for rule in folded.rules]
    assert sorted(map(sorted, links[:2])) == [["a", "p"], ["b", "q"]]
    assert len(folded.rules) < len(plain.rules) / 10
    members = [member for rule in folded.rules for member in rule.folded]
    everything = [*folded.rules, *members, *folded.set_aside]
    assert members
    assert {(r.key, r.fitness) for r in everything} == {(r.key, r.fitness) for r in plain.rules}
    assert command_arguments(Run(Dataset("t", table), Scheme(), folded))[-1] == "--fold"
