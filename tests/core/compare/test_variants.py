import json

import pytest

from narm_core.compare.variants import Variant, swept
from narm_core.errors import InputError
from narm_core.settings import Settings
from narm_desktop.cli import main


def test_a_variant_sets_parameters_and_settings_over_the_shared_ones():
    text = "cvnar:objective=pareto, measures=support,lift; min-support=0.2,strains=2"
    settings = Variant.parse(text).applied(Settings(budget=500, min_support=0.1, objective="gain"))
    assert (settings.objective, settings.min_support, settings.budget) == ("pareto", 0.2, 500)
    assert (settings.parameters["measures"], settings.parameters["strains"]) == ("support,lift", 2)


def test_settings_become_a_variant_and_come_back():
    variant = Variant.parse("vmo")
    settings = Settings(
        "vmo", 0, "confidence + 2*lift", 0.25, fold=True, parameters={variant.names[0]: 12}
    )
    assert Variant.parse(Variant.of(settings).text).applied(Settings()) == (
        variant.algorithm.resolve(settings)
    )
    assert Variant.of(Settings("cvnar")).text == "cvnar"


def test_a_sweep_multiplies_the_algorithms_that_have_its_name():
    assert swept(["cvnar: rules=3", "vmo"], "strains=1, 2") == [
        "cvnar: rules=3, strains=1",
        "cvnar: rules=3, strains=2",
        "vmo",
    ]
    assert len(swept(["cvnar"], "measures=support,lift; support,gain")) == 2


@pytest.mark.parametrize(
    ("variant", "sweep", "cause"),
    [
        ("cvnar: strain=1", "rules=1", "strains"),
        ("cvnar: 5", "rules=1", "a name and a value"),
        ("vmo", "strains=1,2", "to sweep"),
    ],
)
def test_a_slip_is_named(variant, sweep, cause):
    with pytest.raises(InputError, match=cause):
        swept([variant], sweep)


def test_the_command_sets_an_algorithm_against_itself(capsys):
    words = "compare sample:iris --algorithm cvnar --seeds 2 --budget 5000 --format json"
    assert main([*words.split(), "--sweep", "objective=cvnar-f2,pareto,confidence + lift"]) == 0
    results = json.loads(capsys.readouterr().out)["results"]
    assert [
        (entry["algorithm"], entry["runs"][1]["settings"]["objective"]) for entry in results
    ] == [
        ("cvnar", "cvnar-f2"),
        ("cvnar", "pareto"),
        ("cvnar", "confidence + lift"),
    ]
    assert max(results, key=lambda e: e["mean"]["hypervolume"])["variant"].endswith("pareto")
    assert main([*words.split(), "--sweep", "strains=0,1"]) == 2


def test_shared_parameters_hold_unless_the_variant_has_its_own():
    shared = Settings(parameters={"strains": 1, "selection": "chance"})
    parameters = Variant.parse("cvnar: strains=3").applied(shared).parameters
    assert (parameters["strains"], parameters["selection"]) == (3, "chance")
