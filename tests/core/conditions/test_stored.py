from narm_core.project.profile import Profile, read_profile, write_profile
from narm_core.project.reading import read_project
from narm_core.project.study import Project, Study
from narm_core.project.writing import write_project
from narm_core.results import Mark
from narm_core.rules.applying import apply_rules
from narm_core.settings import Settings
from narm_core.templates.items import scheme_from_items
from tests.every_kind import messy_dataset, random_rules

TABLE = messy_dataset().table
SCHEME = scheme_from_items(
    TABLE, ["town!=Ulm", "hour of at=22..3", "level is missing", "dose_µg>=4"], ["health>=Good"]
)
SETTINGS = Settings("vmo", fold=True)


def test_every_kind_survives_in_a_project(tmp_path):
    rules = tuple(apply_rules(random_rules(TABLE, 40), TABLE))
    marks = {rule.key: Mark(True) for rule in rules}
    study = Study(messy_dataset(), SCHEME, SETTINGS, own_rules=rules, marks=marks)
    write_project(tmp_path / "p.narm", Project((study,)))
    (back,) = read_project(tmp_path / "p.narm").studies
    assert (back.scheme, back.settings, back.marks) == (SCHEME, SETTINGS, marks)
    assert tuple(apply_rules(back.own_rules, back.dataset.table)) == rules


def test_every_kind_survives_in_a_profile(tmp_path):
    write_profile(tmp_path / "p.narm-profile", Profile(scheme=SCHEME, settings=SETTINGS))
    back = read_profile(tmp_path / "p.narm-profile")
    assert (back.scheme, back.settings) == (SCHEME, SETTINGS)
