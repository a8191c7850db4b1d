"""Words and signs for rules, which several pages use."""

from functools import cache, partial

from PySide6.QtCore import QCoreApplication, Qt
from PySide6.QtGui import QIcon, QPainter, QPen, QPixmap

from narm_core.results import Result
from narm_core.rules.rule import Counts, Replication, Side, Verdict
from narm_core.rules.text import condition_text, side_text
from narm_core.table.table import Table
from narm_core.table.words import left_to_right
from narm_ui.widgets.colours import VERDICT_COLOURS

_BRIEF = 26


def verdict_name(verdict: Verdict | Replication) -> str:
    return {
        "supported": QCoreApplication.translate("rules", "Credible"),
        "uncertain": QCoreApplication.translate("rules", "Uncertain"),
        "chance": QCoreApplication.translate("rules", "Chance"),
        "trivial": QCoreApplication.translate("rules", "Trivial"),
        "redundant": QCoreApplication.translate("rules", "Redundant"),
        "held": QCoreApplication.translate("rules", "Held"),
        "weaker": QCoreApplication.translate("rules", "Weaker"),
        "failed": QCoreApplication.translate("rules", "Failed"),
        "too few rows": QCoreApplication.translate("rules", "Too few rows"),
    }[verdict]


@cache
def verdict_icon(verdict: Verdict | Replication) -> QIcon:
    dot = QPixmap(64, 64)
    dot.fill(Qt.GlobalColor.transparent)
    with QPainter(dot) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        # The rim sets it off from a selected row.
        painter.setPen(QPen(Qt.GlobalColor.white, 5))
        painter.setBrush(VERDICT_COLOURS[verdict])
        painter.drawEllipse(9, 9, 46, 46)
    icon = QIcon(dot)
    icon.addPixmap(dot, QIcon.Mode.Selected)
    return icon


def side_lines(side: Side, table: Table) -> str:
    """One condition to a line."""
    text = partial(condition_text, table=table, brief=True)
    opening, closing = ("(", ")") if len(side) > 1 else ("", "")
    return "\nor ".join(
        opening + "\nand ".join(map(text, alternative)) + closing
        if len(alternative) > 1
        else "".join(map(text, alternative))
        for alternative in side
    )


def in_brief(side: Side, table: Table) -> str:
    """Short enough for a heading or a legend."""
    text = side_text(side, table, brief=True)
    return left_to_right(text if len(text) <= _BRIEF else text[: _BRIEF - 1] + "…")


def meaning_of_measures() -> str:
    return QCoreApplication.translate(
        "rules",
        "Support is the share of all rows that have both sides of a rule, "
        "confidence how often it is true, and lift how many times as often as usual.",
    )


def true_for(counts: Counts) -> str:
    return QCoreApplication.translate("rules", "{:,} of {:,}").format(
        counts.both, counts.antecedent
    )


def count_of_rules(count: int) -> str:
    if count == 1:
        return QCoreApplication.translate("rules", "1 rule")
    return QCoreApplication.translate("rules", "{:,} rules").format(count)


def uncertain_in(result: Result) -> int:
    """How many rules the list shows under those that the run found."""
    return sum(r.evidence.verdict == "uncertain" for r in result.set_aside if r.evidence)


def count_with_uncertain(found: int, uncertain: int) -> str:
    if not uncertain:
        return count_of_rules(found)
    doubtful = QCoreApplication.translate("rules", "{:,} uncertain").format(uncertain)
    return f"{count_of_rules(found)}, {doubtful}" if found else doubtful


def count_of_rows(count: int) -> str:
    if count == 1:
        return QCoreApplication.translate("rules", "1 row")
    return QCoreApplication.translate("rules", "{:,} rows").format(count)
