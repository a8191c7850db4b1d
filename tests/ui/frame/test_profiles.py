from narm_core.settings import Settings
from narm_core.templates.scheme import ColumnScheme, Placement, Scheme
from tests.ui.driving import choose_file, open_table, shown


def test_a_profile_carries_over_to_another_table_and_names_what_does_not_match(
    qtbot, working, tmp_path
):
    right, nowhere = ColumnScheme(Placement("right")), ColumnScheme(Placement("nowhere"))
    settings = Settings("scripted", seed=5, min_support=0.25)
    working.workspace.set_scheme(Scheme({"kind": right, "y": nowhere}, "left"))
    working.workspace.set_settings(settings)
    working.commands.save_profile.trigger()
    choose_file(qtbot, working, tmp_path / "mine")
    (tmp_path / "other.csv").write_text("x,kind\n1,a\n2,b\n3,a\n4,b\n")
    open_table(qtbot, working, tmp_path / "other.csv")
    working.commands.load_profile.trigger()
    choose_file(qtbot, working, tmp_path / "mine.narm-profile")
    assert 'no column "y"' in shown(qtbot, working).text()
    study = working.workspace.study
    assert (study.scheme, study.settings) == (Scheme({"kind": right}, "left"), settings)


def test_a_profile_needs_a_table(qtbot, main_window, tmp_path):
    main_window.open_path(tmp_path / "mine.narm-profile")
    assert "Open a table first" in shown(qtbot, main_window).text()


def test_a_profile_is_never_saved_over_a_table(qtbot, working, small_csv):
    before = small_csv.read_bytes()
    working.profiles.save(small_csv)
    assert "overwrite" in shown(qtbot, working).text()
    assert small_csv.read_bytes() == before
