from narm_core.algorithms.registry import ALGORITHMS
from narm_core.settings import Settings
from narm_ui.run.choices import defaults_of, switched, with_field


def test_switching_keeps_what_the_user_changed_where_it_applies():
    mine = Settings("vmo", 7, "leverage", min_support=0.2, or_left=2)
    assert switched(mine, "genetic") == Settings(
        "genetic", 7, "leverage", min_support=0.2, or_left=2
    )
    assert switched(mine, "cvnar") == Settings("cvnar", 7, "leverage", min_support=0.2)
    assert switched(mine, "gar") == Settings("gar", 7, min_support=0.2)


def test_one_algorithms_defaults_never_become_anothers_settings():
    for old in ALGORITHMS:
        for new in ALGORITHMS:
            assert switched(defaults_of(old), new) == Settings(new)


def test_switched_settings_are_always_valid():
    mine = Settings("vmo", objective="gain", min_numeric=5, or_right=1, rules_per_template=3)
    for name, algorithm in ALGORITHMS.items():
        assert algorithm.resolve(switched(mine, name)).min_numeric == 5 * (name != "apriori")


def test_the_ends_of_the_numeric_range_push_each_other():
    settings = Settings("vmo", min_numeric=2, max_numeric=3)
    assert with_field(settings, "min_numeric", 4).max_numeric == 4
    assert with_field(settings, "max_numeric", 1).min_numeric == 1
