import numpy as np
import pandas as pd
import pytest

import narm_core
from narm_core.export.document import read_models
from narm_core.stats.binning import bands_of
from narm_core.table.formatting import LARGEST
from tests.support import table_of

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

STRETCHES = {
    "wide": lambda shares: (2 * shares - 1) * LARGEST,
    "two": lambda shares: np.where(shares > 0.5, LARGEST, -LARGEST),
    "few": lambda shares: np.array([-LARGEST, -1e149, 0.5, LARGEST])[(4 * shares).astype(int)],
    "tiny": lambda shares: shares * 1e-320,
}


def trial():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.random((400, 3)), columns=["x", "z", "y"])
    frame["arm"] = random.choice(["a", "b"], 400)
    return frame.assign(y=0.5 * frame.x + 0.3 * frame.z * (frame.arm == "b") + 0.2 * frame.y)


@pytest.mark.parametrize(
    "asked",
    [{}, {"adjust": "z"}, {"compare": "arm"}, {"planned": "z>=0.5"}, {"weight": "z"}],
    ids=str,
)
@pytest.mark.parametrize("stretch", STRETCHES)
def test_any_finite_values_are_explained_without_overflow(stretch, asked, tmp_path):
    frame = trial()
    frame[["x", "y"]] = frame[["x", "y"]].apply(STRETCHES[stretch])
    rules = narm_core.mine(frame, then="y", jobs=1, **asked)
    rules.export(tmp_path / "r.html")
    assert "nan" not in rules.summary
    assert np.isfinite(rules.predict(frame).select_dtypes("number").to_numpy()).all()


def test_expected_values_are_the_same_in_any_unit_and_can_be_stored(tmp_path):
    frame = trial().assign(y=lambda frame: np.where(frame.x > 0.5, 1.0, -1.0) + frame.z / 9)
    small, large = frame.assign(y=frame.y * 1.5), frame.assign(y=frame.y * 1.5e149)
    expected = narm_core.mine(small, then="y", jobs=1).predict(small)["Expected y"]
    rules = narm_core.mine(large, then="y", jobs=1)
    assert list(rules.predict(large)["Expected y"] / 1e149) == pytest.approx(list(expected), 1e-3)
    rules.export(tmp_path / "r.json")
    assert np.isfinite([term.weight for term in read_models(tmp_path / "r.json")[0].terms]).all()


def test_the_largest_values_have_round_bands():
    (column,) = table_of(x=np.linspace(1, 1.79, 300) * 1e149).columns
    assert bands_of(column, 2).labels == ("< 1.4e+149", "≥ 1.4e+149")
