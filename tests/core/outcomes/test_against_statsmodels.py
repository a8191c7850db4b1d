"""The one fit, and the effects and intervals of planned rules."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.stats import fisher_exact
from statsmodels.stats.multitest import multipletests

import narm_core
from narm_core.outcomes.count import Count
from narm_core.outcomes.mean import Mean
from narm_core.outcomes.rate import Rate
from narm_core.outcomes.time_to_event import TimeToEvent
from narm_core.stats.fit import Fit

pytestmark = pytest.mark.filterwarnings(
    "ignore::statsmodels.tools.sm_exceptions.SpecificationWarning"
)

ROWS = 1200
BINOMIAL, POISSON, NORMAL = sm.families.Binomial(), sm.families.Poisson(), sm.families.Gaussian()


def cohort(clustered=False):
    """The group `g` is likelier with `z`, and both raise every outcome."""
    rng, unit = np.random.default_rng(0), np.arange(ROWS) // 12
    z, years = rng.integers(0, 2, ROWS), rng.uniform(0.5, 4, ROWS)
    draws = rng.random(ROWS)[unit if clustered else slice(None)]
    g = (draws < 0.3 + 0.2 * z) * 1
    risk = 0.6 * g + 0.5 * z + clustered * rng.normal(0, 0.7, ROWS)[unit]
    time = np.ceil(10 * rng.exponential(np.exp(-risk)) * 4) / 10
    return pd.DataFrame(
        {
            "g": g,
            "z": z,
            "unit": unit,
            "w": rng.lognormal(0, 0.6, ROWS),
            "years": years,
            "time": np.minimum(time, years),
            "event": (time <= years) * 1,
            "hit": (rng.logistic(size=ROWS) < risk - 1) * 1,
            "amount": risk + rng.normal(0, 1 + g),
            "claims": rng.poisson(years * np.exp(risk) * rng.gamma(2, 0.5, ROWS)),
        }
    )


FRAME = cohort()


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("has_strata", [False, True])
@pytest.mark.parametrize(
    ("name", "family"), [("hit", BINOMIAL), ("amount", NORMAL), ("claims", POISSON)]
)
def test_a_fit_has_the_coefficients_of_a_generalised_linear_model(
    name, family, has_strata, is_weighted
):
    values, years = FRAME[name].to_numpy(float), FRAME.years.to_numpy()
    weights = (
        FRAME.w.to_numpy() * (FRAME.index % 9 > 0).astype(float) if is_weighted else np.ones(ROWS)
    )
    fields = (), name, values, weights
    outcome = {"hit": Rate(*fields), "amount": Mean(*fields), "claims": Count(*fields, years)}[name]
    terms, strata = FRAME[["g", "z", "w"]].to_numpy().T, np.arange(ROWS) % (5 if has_strata else 1)
    fit = Fit(outcome, terms[:1], strata if has_strata else None, exactly=True).with_terms(
        terms[1:]
    )
    design, used = np.column_stack([*terms, pd.get_dummies(strata)]).astype(float), weights > 0
    offset = np.log(years[used]) if name == "claims" else None
    model = sm.GLM(values[used], design[used], family, offset, var_weights=weights[used]).fit()
    assert fit.coefficients == pytest.approx(model.params[:3], abs=1e-5)
    assert fit.freedom == model.df_resid
    assert fit.pearson == pytest.approx(model.pearson_chi2 / model.df_resid, rel=1e-3)


def test_a_fit_of_times_has_coxs_coefficients():
    times, places = np.unique(FRAME.time, return_inverse=True)
    events, terms = FRAME.event.to_numpy(float), FRAME[["g", "z", "w"]]
    outcome = TimeToEvent((), "event", events, np.ones(ROWS), times, places, 2.0, "")
    fit = Fit(outcome, terms.to_numpy().T, exactly=True)
    assert fit.coefficients == pytest.approx(
        sm.PHReg(FRAME.time, terms, events).fit().params, abs=1e-3
    )
    curve, expected = outcome.curve(outcome.known), sm.SurvfuncRight(FRAME.time, events)
    found = np.array([curve.at(time) for time in expected.surv_times])
    assert pytest.approx(np.array([expected.surv_prob, expected.n_risk])) == found.T


def test_a_term_that_repeats_others_changes_no_prediction():
    outcome = Rate((), "hit", FRAME.hit.to_numpy(float), np.ones(ROWS))
    plain = Fit(outcome, [FRAME.g, FRAME.z], exactly=True)
    repeated = Fit(outcome, [FRAME.g, FRAME.z, FRAME.g + FRAME.z, np.ones(ROWS)], exactly=True)
    assert repeated.rank == 2
    assert repeated.predictor == pytest.approx(plain.predictor, abs=1e-5)


def planned(frame, then, **options):
    """The rule's estimates by their keys: adjusted, if the question is."""
    named = [name for name in options.values() if name in frame]
    columns = frame[["g", then.partition("=")[0], *named]]
    options |= {} if "unit" in options else {"independent": True}
    rules = narm_core.mine(columns, then=then, planned="g=1", **options)
    effect = rules.effect(rules[0])
    return {measure.key: found for measure, found in (effect.adjusted or effect).estimates.items()}


def assert_agrees(found, coefficient, error, is_ratio=True):
    """Small-sample corrections differ, so the widths may by a few in a hundred."""
    found = found.log() if is_ratio else found
    assert found.value == pytest.approx(coefficient, abs=1e-3)
    assert found.error == pytest.approx(error, rel=0.06)


DESIGNS = pytest.mark.parametrize(
    "options",
    [
        {},
        {"adjust": "z"},
        {"weight": "w"},
        {"unit": "unit"},
        {"adjust": "z", "weight": "w", "unit": "unit"},
    ],
    ids=lambda options: " ".join(options) or "plain",
)


@DESIGNS
@pytest.mark.parametrize(
    ("then", "key", "family"),
    [
        ("hit=1", "odds_ratio", BINOMIAL),
        ("hit=1", "risk_ratio", POISSON),
        ("hit=1", "risk_difference", NORMAL),
        ("amount", "mean_difference", NORMAL),
        ("claims", "rate_ratio", POISSON),
    ],
)
def test_a_planned_effect_is_a_regressions_with_a_sandwich(then, key, family, options):
    frame, is_count = cohort("unit" in options), then == "claims"
    found = planned(frame, then, **options, **({"exposure": "years"} if is_count else {}))[key]
    model = sm.GLM(
        frame[then.partition("=")[0]],
        sm.add_constant(frame[["g", "z"] if "adjust" in options else ["g"]]),
        family,
        exposure=frame.years if is_count else None,
        var_weights=frame.w if "weight" in options else None,
    )
    if "unit" in options:
        fitted = model.fit(cov_type="cluster", cov_kwds={"groups": frame.unit})
    else:
        fitted = model.fit(cov_type="HC0")
    error = fitted.bse["g"]
    if is_count and not {"unit", "weight"} & set(options):
        error = max(error, model.fit(scale="X2").bse["g"])
        assert found.log().error > 1.5 * model.fit().bse["g"]
    assert_agrees(found, fitted.params["g"], error, key.endswith("ratio"))


@pytest.mark.parametrize("options", [{}, {"adjust": "z"}, {"unit": "unit"}], ids=str)
def test_a_planned_hazard_ratio_is_coxs(options):
    frame = cohort("unit" in options)
    found = planned(frame, "event=1", follow_up="time", **options)["hazard_ratio"]
    model = sm.PHReg(frame.time, frame[["g", "z"] if "adjust" in options else ["g"]], frame.event)
    fitted = model.fit(groups=frame.unit if "unit" in options else None)
    assert_agrees(found, fitted.params[0], fitted.bse[0])


def test_a_weighted_hazard_ratio_is_that_of_repeated_rows_which_count_as_one():
    frame = FRAME.assign(w=np.ceil(FRAME.w), time=FRAME.time + np.arange(ROWS) * 1e-6)[:500]
    found = planned(frame, "event=1", follow_up="time", weight="w")["hazard_ratio"]
    many = frame.loc[frame.index.repeat(frame.w)]
    fitted = sm.PHReg(many.time, many[["g"]], many.event).fit(groups=many.index.to_numpy())
    assert_agrees(found, fitted.params[0], fitted.bse[0])


def test_a_list_is_tested_on_both_sides_in_its_order_with_holms_correction():
    plans = {"z=0": FRAME.z == 0, "years>=2": FRAME.years >= 2, "g=1": FRAME.g == 1}
    rules = narm_core.mine(FRAME[["g", "z", "years", "hit"]], then="hit=1", planned=list(plans))
    plain = [fisher_exact(pd.crosstab(rows, FRAME.hit)).pvalue for rows in plans.values()]
    assert [rule.evidence.plain_p_value for rule in rules] == pytest.approx(plain, rel=0.01)
    corrected = multipletests(plain, method="holm")[1]
    assert [rule.evidence.p_value for rule in rules] == pytest.approx(corrected, rel=0.01)
    assert [rule.verdict for rule in rules] == ["supported", "chance", "supported"]
    assert rules.effect(rules[0]).size().high < 1
