import pytest

from narm_core.errors import InputError
from narm_core.project.profile import Profile, read_profile, write_profile
from tests.core.project.work import rich_project

HEAD = '"kind": "narm-profile", "format": 1, "scheme": {}'


def test_a_profile_comes_back_as_it_was(tmp_path):
    study = rich_project().studies[1]
    profile = Profile(study.scheme, study.settings)
    write_profile(tmp_path / "p.narm-profile", profile)
    assert read_profile(tmp_path / "p.narm-profile") == profile


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "not a profile"),
        ('{"format": 1, "settings": {}, "rules": []}', "not a profile"),
        ('{"kind": "narm-profile", "format": 4}', "newer NARM Desktop"),
        ("{" + HEAD + ', "settings": {"algorithm": "vmoo"}}', 'no algorithm "vmoo"'),
        ("{" + HEAD + ', "settings": {"algorithm": "cvnar", "min_support": 10}}', "from 0 to 1"),
    ],
)
def test_an_unusable_profile_names_the_cause(tmp_path, text, words):
    (path := tmp_path / "p.narm-profile").write_text(text)
    with pytest.raises(InputError, match=words):
        read_profile(path)


def test_a_missing_profile_is_named(tmp_path):
    with pytest.raises(InputError, match="Could not read"):
        read_profile(tmp_path / "gone.narm-profile")
