"""A sentence that shows the shape of the rules that a scheme allows."""

from html import escape

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget

from narm_core.arrays import Mask
from narm_core.conditions.kind import caption
from narm_core.templates.scheme import Scheme
from narm_core.templates.space import Role, Space

_COLUMNS_NAMED = 4
_VALUES_NAMED = 3
_LONGEST_NAME, _LONGEST_UNBROKEN = 32, 20


class ShapeSentence(QLabel):
    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setTextFormat(Qt.TextFormat.RichText)
        self.setWordWrap(True)
        self.setAlignment(Qt.AlignmentFlag.AlignTop)

    def describe(self, space: Space, scheme: Scheme) -> None:
        parts = [
            self.tr("<b>If</b> {0}").format(self._side(space, True, scheme.max_left)),
            self.tr("<b>then</b> {0}").format(self._side(space, False, scheme.max_right)),
        ]
        if either := [role for role in space.roles if role.required and _on_either_side(role)]:
            held = self._listed(either, None)
            parts.append(self.tr("<b>always with</b>, on either side, {0}").format(held))
        if adjusted := scheme.question.adjust:
            names = escape(", ".join(map(_short, adjusted)))
            parts.append(self.tr("<b>among rows alike in</b> {0}").format(names))
        if (compared := scheme.question.compare) is not None:
            parts.append(self.tr("<b>for the effect of</b> {0}").format(escape(_short(compared))))
        self.setText("".join(f'<div style="margin-bottom: 2px">{part}</div>' for part in parts))

    def _side(self, space: Space, left: bool, limit: int | None) -> str:
        roles = [role for role in space.roles if (role.can_left if left else role.can_right)]
        if not roles:
            return self.tr("<i>nothing yet</i>")
        always = [role for role in roles if role.required and not _on_either_side(role)]
        optional = [role for role in roles if not role.required or _on_either_side(role)]
        room = len(optional) if limit is None else min(len(optional), limit - len(always))
        needed = self._listed(always, left)
        if len(always) > 1:
            needed = self.tr("all of {0}").format(needed)
        if room <= 0:
            return needed
        if room == len(optional):
            choice = self.tr("any of {0}") if room > 1 else "{0}"
        else:
            choice = self.tr("one of {0}") if room == 1 else self.tr("up to {1} of {0}")
        free = choice.format(self._listed(optional, left), room)
        return self.tr("{0} and perhaps {1}").format(needed, free) if always else free

    def _listed(self, roles: list[Role], left: bool | None) -> str:
        """Several get a line each. `left` is None for both sides together."""
        named = roles if len(roles) <= _COLUMNS_NAMED + 1 else roles[:_COLUMNS_NAMED]
        lines = [escape(self._shape(role, _allowed(role, left))) for role in named]
        if len(lines) == 1:
            return lines[0]
        if more := len(roles) - len(named):
            lines.append(self.tr("<i>{0:,} more columns</i>").format(more))
        return "".join(f'<div style="margin-left: 16px">{line}</div>' for line in lines)

    def _shape(self, role: Role, allowed: Mask) -> str:
        name, column = _short(caption(role.column)), role.column
        if role.fixed is not None:
            return role.fixed.text(name, _VALUES_NAMED)
        codes = np.flatnonzero(allowed)
        is_whole = column.is_ordered or len(codes) == np.count_nonzero(column.label_counts)
        if column.is_ordered or (is_whole and column.type == "ordinal"):
            return name + _unbroken(self.tr(" in [?, ?]"))
        if is_whole:
            values = "?"
        elif len(codes) > _VALUES_NAMED:
            values = self.tr("one of {0:,} values").format(len(codes))
        else:
            values = self.tr(" or ").join(_short(column.labels[code]) for code in codes)
        return name + _unbroken(" = ") + values


def _on_either_side(role: Role) -> bool:
    return role.can_left and role.can_right


def _allowed(role: Role, left: bool | None) -> Mask:
    if left is None:
        return role.left | role.right
    return role.left if left else role.right


def _short(text: str) -> str:
    if len(text) <= _LONGEST_UNBROKEN:
        return text
    short = text if len(text) <= _LONGEST_NAME else text[: _LONGEST_NAME - 1] + "…"
    return short.replace("_", "_\N{ZERO WIDTH SPACE}")


def _unbroken(text: str) -> str:
    return text.replace(" ", "\N{NO-BREAK SPACE}")
