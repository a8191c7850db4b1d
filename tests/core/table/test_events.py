import shlex

import numpy as np
import pandas as pd

from narm_core.table.dataset import Dataset
from narm_core.table.design.model import DesignChoice
from narm_core.table.recipe.editing import with_row_meaning
from narm_core.table.recipe.events import event_advice, rare_event
from narm_core.table.recipe.preparing import with_computed
from tests.core.reading.opening import cells
from tests.support import table_of


def machine(every, design=DesignChoice(time="at")):  # noqa: B008
    state = np.where(np.arange(3000) % every >= every - 2, "it's down", "up")
    at = pd.date_range("2024-01-01", periods=3000, freq="h")
    return with_row_meaning(Dataset("t", table_of(at=at, state=state)), design, "")


def test_a_rare_event_in_a_series_gets_the_offer_once():
    dataset = machine(300)
    offer = rare_event(dataset, "state")
    assert offer == ("state", "it's down", 12, "hours")
    name = offer.name_in(dataset)
    dataset = with_computed(dataset, name, offer.formula)
    assert cells(dataset.table.column(name))[285:301] == ["no", *["yes"] * 12, "", "", "no"]
    assert dataset.table.column(name).tied == {"state"}
    assert rare_event(dataset, name) is None


def test_nothing_is_offered_for_a_common_state_few_events_or_independent_rows():
    assert rare_event(machine(10), "state") is None
    assert rare_event(machine(1000), "state") is None
    assert rare_event(machine(300), "state", "up") is None
    assert rare_event(machine(300), "at") is None
    assert rare_event(machine(300, DesignChoice(independent=True)), "state") is None


def test_the_advice_on_the_command_line_can_be_pasted():
    dataset = machine(300)
    (advice,) = event_advice(dataset, ["at>=2024-01-05", "state"])
    compute, then = shlex.split(advice[advice.index("[--compute") + 1 : -1])[1::2]
    name, _, formula = compute.partition("=")
    assert then == f"{name}=yes"
    assert with_computed(dataset, name, formula).table.column(name).label_counts[1] == 120
