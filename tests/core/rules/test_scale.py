import numpy as np

from narm_core.rules.scale import scale_of
from narm_core.table.formatting import LARGEST
from narm_core.table.table import Column


def test_far_values_share_the_end_bars_even_at_the_limits_of_a_column():
    values = np.append(np.linspace(0, 1, 500), [LARGEST, -LARGEST, np.nan])
    column = Column("x", "numeric", values)
    near, whole = scale_of(column), scale_of(column, column.extent)
    assert -3 < near.start < near.end < 4
    for scale in (near, whole):
        assert scale.bar_of_row[-3:].tolist() == [scale.bars - 1, 0, scale.bars]
