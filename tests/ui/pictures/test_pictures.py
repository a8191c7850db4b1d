import numpy as np
import pandas as pd
import pytest
from msgspec import structs
from PySide6.QtGui import QColor, QImage, QPalette

import narm_core
from narm_core.conditions import Interval
from narm_core.pictures.findings import picture_of
from narm_core.summary.answer import answer_to
from narm_core.summary.marker import marker_of
from narm_ui.pictures.marker import MarkerPanel
from narm_ui.pictures.view import PictureView, save_picture


@pytest.fixture(scope="module")
def rules():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"<b>x</b>": random.integers(0, 100, 400), "z": random.random(400)})
    frame["ill"] = np.where(random.random(400) < frame["<b>x</b>"] / 120, "yes", "no")
    return narm_core.mine(frame, then="ill=yes", planned="<b>x</b>>=50", jobs=1)


def test_the_marker_s_figures_follow_its_bound(qtbot, rules):
    qtbot.addWidget(panel := MarkerPanel())
    analysis, table = answer_to(rules.run).analysis, rules.run.dataset.table
    x, ill = table.column("<b>x</b>").values, rules.effect(rules[0]).outcome.values > 0
    for low in (20.0, 70.0):
        moved = structs.replace(rules[0], antecedent=((Interval("<b>x</b>", low, None),),))
        assert panel.show_marker(marker_of(analysis, moved))
        assert panel.lines[1][1].text() == f"{(x[ill] >= low).mean():.0%}"
        assert panel.picture.picture.bound[0] == pytest.approx((x[~ill] >= low).mean())
    band = structs.replace(rules[0], antecedent=((Interval("<b>x</b>", 20.0, 70.0),),))
    assert not panel.show_marker(marker_of(analysis, band))
    assert panel.isHidden()


@pytest.mark.parametrize("ink", ["#ff0000", "#00ff00"])
def test_a_picture_takes_the_palette_s_ink_and_says_its_figures(qtbot, rules, ink):
    qtbot.addWidget(view := PictureView(picture_of(rules.effect(rules[0]))))
    palette = QPalette(QColor("black"), QColor("black"))
    palette.setColor(QPalette.ColorRole.Text, QColor(ink))
    view.setPalette(palette)
    view.resize(view.sizeHint())
    image = view.grab().toImage()
    pixels = np.frombuffer(image.constBits(), np.uint8).reshape(-1, 4)[:, 2::-1].astype(int)
    assert (np.abs(pixels - QColor(ink).getRgb()[:3]).sum(axis=1) < 80).any()
    assert f"<b>x</b> ≥ 50 ({rules[0].counts.antecedent} rows)" in view.accessibleDescription()
    assert "<b>" not in view.toolTip()


def test_a_picture_is_saved_for_print(qapp, rules, tmp_path):
    picture = picture_of(rules.effect(rules[0]))
    for name in ("p.png", "p.svg"):
        save_picture(picture, tmp_path / name)
    assert QImage(str(tmp_path / "p.png")).width() > 3 * picture.width
    assert "&lt;b&gt;x&lt;/b&gt; ≥ 50" in (tmp_path / "p.svg").read_text("utf-8")
