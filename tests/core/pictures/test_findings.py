from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from statsmodels.duration.survfunc import SurvfuncRight

import narm_core
from narm_core.pictures.axes import linear_axis, ratio_axis
from narm_core.pictures.findings import arms_picture, forest_of, level_pictures, picture_of
from narm_core.pictures.shapes import Box, Text, usual_width
from narm_core.pictures.svg import svg_of
from narm_core.summary.answer import answer_to

LONG = "a name that goes on and on, <b>far</b> past the room that any picture has for it"


@pytest.fixture(scope="module")
def frame():
    random, rows = np.random.default_rng(0), 900
    x, z = random.random(rows) * 100, random.choice(["p", "q"], rows)
    arm = random.choice(["drug", "none", "third"], rows)
    event, end = random.exponential(60 / (1 + 2 * (z == "q"))), random.uniform(5, 90, rows)
    return pd.DataFrame(
        {
            "x": x,
            LONG: z,
            "arm": arm,
            "w": random.lognormal(size=rows),
            "y": x / 10 + 3 * (z == "q") + random.normal(size=rows),
            "dead": np.where(event < end, "yes", "no"),
            "months": np.minimum(event, end).round(1),
        }
    )


def mined(frame, columns, **asked):
    return narm_core.mine(frame[["x", LONG, *columns]], jobs=1, independent=True, **asked)


def test_the_bars_of_a_survey_are_weighted(frame):
    rules = mined(frame, ["dead", "w"], then="dead=yes", weight="w", planned="x>=50")
    picture = picture_of(rules.effect(rules[0]))
    sides = frame[frame.x >= 50], frame[frame.x < 50]
    expected = [np.average(side.dead == "yes", weights=side.w) for side in sides]
    assert [bar.value for bar in picture.bars] == pytest.approx(expected)
    assert picture.title.endswith("weighted")


def test_the_curves_are_kaplan_and_meier_s_with_the_numbers_at_risk(frame):
    rules = mined(frame, ["dead", "months"], then="dead=yes", follow_up="months", planned="x>=50")
    picture, group = picture_of(rules.effect(rules[0])), frame[frame.x >= 50]
    curve, known = picture.curves[0], SurvfuncRight(group.months, group.dead == "yes")
    assert curve.at_risk == [(group.months >= time).sum() for time, _ in picture.x.ticks]
    for time, share in curve.spots[2::2]:
        assert share == pytest.approx(known.surv_prob[known.surv_times <= time][-1])


def test_a_gradual_rule_is_its_line_over_the_means_of_bands(frame):
    rules = mined(frame, ["y"], then="y")
    picture = picture_of(rules.effect(next(rule for rule in rules if rule.trend)))
    for x, y in (*picture.bands, *picture.line):
        assert y == pytest.approx(x / 10 + 1.5, abs=0.6)
    assert set(picture.rows) <= set(zip(frame.x, frame.y, strict=True))


def slope_of(**columns):
    rules = narm_core.mine(pd.DataFrame(columns), then="y", jobs=1, independent=True)
    return picture_of(rules.effect(next(rule for rule in rules if rule.trend)))


def test_each_step_of_an_ordered_category_has_its_own_dot():
    step = np.arange(96) % 6
    y = step + np.random.default_rng(0).normal(size=96) / 2
    picture = slope_of(age=[f"{10 * n}-{10 * n + 9}" for n in step + 2], y=y)
    means = [(n + 1, y[step == n].mean()) for n in range(6)]
    assert np.array(picture.bands) == pytest.approx(np.array(means))
    assert picture.flat_to == (1, 6)


def test_a_long_tail_does_not_squeeze_the_line():
    random = np.random.default_rng(0)
    x = np.r_[random.uniform(0, 100, 1600), random.uniform(100, 20_000, 400)]
    picture = slope_of(x=x, y=np.minimum(x, 100) / 20 + random.normal(size=2000))
    assert picture.line[-1][0] - picture.line[0][0] > (picture.x.high - picture.x.low) / 10
    assert (len(picture.bands), picture.bands_beyond) == (8, 2)
    assert "2 off the scale" in svg_of(picture.drawn())


def test_a_forest_leads_with_all_the_rows_of_the_two_arms(frame):
    asked = {"then": "y", "compare": "arm=drug", "against": "none", "planned": "x>=50"}
    rules = mined(frame, ["y", "arm"], **asked)
    two = frame[frame.arm != "third"]
    parts = two, two[two.x >= 50], two[two.x < 50]
    entries = forest_of(answer_to(rules.run), rules).entries
    assert [entry.rows for entry in entries] == list(map(len, parts))
    gaps = [part.y[part.arm == "drug"].mean() - part.y[part.arm == "none"].mean() for part in parts]
    assert [entry.estimate.value for entry in entries] == pytest.approx(gaps)


@pytest.mark.parametrize("width", [None, 0.7, 1.5])
@pytest.mark.parametrize(
    ("columns", "asked"),
    [
        (["y"], {"then": "y"}),
        (
            ["y", "arm"],
            {"then": "y", "compare": "arm=drug", "against": "none", "planned": f"{LONG}=q"},
        ),
        (["dead", "months"], {"then": "dead=yes", "follow_up": "months"}),
        (["dead"], {"then": "dead=yes", "planned": ["x>=-1", "x>=99.8", "x>=500"]}),
    ],
)
def test_every_shape_lies_within_its_drawing(frame, columns, asked, width):
    rules = mined(frame, columns, **asked)
    answer = answer_to(rules.run)
    pictures = [picture_of(answer.effect(rule)) for rule in rules]
    pictures += [arms_picture(answer), forest_of(answer, rules)]
    pictures += level_pictures(answer.summary.findings, answer.table)
    assert any(pictures)
    for picture in filter(None, pictures):
        drawing = picture.drawn(width and width * picture.width)
        ElementTree.fromstring(svg_of(drawing))
        for shape in drawing.shapes:
            if isinstance(shape, Text):
                size = usual_width(shape.text)
                left = shape.x - size * ("start", "middle", "end").index(shape.anchor) / 2
                spots = [(left, shape.y), (left + size, shape.y)]
            elif isinstance(shape, Box):
                spots = [shape[:2], (shape.x + shape.width, shape.y + shape.height)]
            else:
                spots = shape.spots
            for x, y in spots:
                assert -1 <= x <= drawing.width + 1, shape
                assert 0 <= y <= drawing.height, shape


def test_axes_have_round_ticks_whatever_the_values():
    assert [text for _, text in linear_axis([-0.11, 0.32]).ticks] == [
        "−0.1",
        "0",
        "0.1",
        "0.2",
        "0.3",
    ]
    assert linear_axis([np.nan, 5, 5]).share(5) == pytest.approx(0.5)
    axis = ratio_axis([0, 0.5, 2, np.inf])
    assert axis.share(1) == pytest.approx(0.5)
    assert (axis.share(0), axis.share(np.inf)) == (0, 1)


def test_the_number_needed_to_treat_over_time_has_greenwood_s_interval(frame):
    asked = {"then": "dead=yes", "follow_up": "months", "compare": f"{LONG}=q", "planned": "x>=50"}
    overall = answer_to(mined(frame, ["dead", "months"], **asked).run).summary.overall
    shares, errors = [], []
    for _, arm in frame.groupby(LONG):
        known = SurvfuncRight(arm.months, arm.dead == "yes")
        at = np.flatnonzero(known.surv_times <= overall.outcome.horizon)[-1]
        shares.append(known.surv_prob[at])
        errors.append(known.surv_prob_se[at])
    ends = shares[0] - shares[1] + np.array([0, 1.96, -1.96]) * np.hypot(*errors)
    assert overall.needed_to_treat == pytest.approx(1 / ends, rel=1e-3)
