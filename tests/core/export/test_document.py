import json
from pathlib import Path

import pandas as pd
import pytest

from narm_core.errors import InputError
from narm_core.export.document import json_bytes, read_rules, rules_document
from narm_core.rules.applying import apply_rules
from narm_core.rules.text import rule_text
from tests.every_kind import messy_dataset, random_rules
from tests.support import table_of

FORMAT_1 = Path(__file__).with_name("stored") / "format-1.json"


def test_rules_of_format_1_open_and_count_as_they_did():
    rules = read_rules(FORMAT_1)
    written = json.loads(FORMAT_1.read_bytes())["rules"]
    assert list(map(rule_text, rules)) == [entry["text"] for entry in written]
    table = table_of(
        age=[18, 21, 40, 64, 70, None],
        seen=pd.date_range("2024-02-27", periods=6),
        size=["small", "small", "large", "small", "small", "large"],
    )
    assert [rule.counts for rule in apply_rules(rules, table)] == [rule.counts for rule in rules]


def test_rules_of_every_kind_read_back(tmp_path):
    table = messy_dataset().table
    rules = apply_rules(random_rules(table, 40), table)
    (path := tmp_path / "rules.json").write_bytes(json_bytes(rules_document(table, rules)))
    assert json.loads(path.read_bytes())["format"] == 3
    assert read_rules(path) == rules


@pytest.mark.parametrize(("number", "message"), [(1, "`not`"), (2, "`not`"), (4, "newer")])
def test_a_condition_with_an_unknown_key_is_refused(tmp_path, number, message):
    document = json.loads(FORMAT_1.read_bytes()) | {"format": number}
    document["rules"][0]["then"][0][0]["not"] = True
    (path := tmp_path / "rules.json").write_text(json.dumps(document))
    with pytest.raises(InputError, match=message):
        read_rules(path)
