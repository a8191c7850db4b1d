"""The reading options as a form. Each field shows what "Automatic" turned out to mean."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

from msgspec import structs
from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from narm_core.reading.formats import ARCHIVE, PARQUET, TEXT, WORKBOOK
from narm_core.reading.readers.request import Found
from narm_core.table.options import ReadOptions
from narm_core.table.questions import Choice

_HEADER_ROWS_OFFERED = 100
_ROW_TEXT_LENGTH = 40
_TOKEN_SEPARATOR = ";"
_AUTOMATIC = -1
_RENUMBERING = ("sheet", "baskets", "header_row", "skip_last", "separator")
"""After such a choice, a row's number can mean another row."""


class _Choices(QComboBox):
    """Its first entry, None, leaves the choice to the reader."""

    def __init__(self) -> None:
        super().__init__()
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(22)

    def offer(self, entries: dict[Any, str], chosen: object, found: object = None) -> None:
        if chosen is not None and chosen not in entries:
            entries = entries | {chosen: str(chosen)}
        automatic = self.tr("Automatic")
        if chosen is None and found in entries:
            automatic = self.tr("Automatic: {0}").format(entries[found].partition(" – ")[0])
        with QSignalBlocker(self):
            self.clear()
            for value, text in ({None: automatic} | entries).items():
                self.addItem(text, value)
            self.setCurrentIndex([None, *entries].index(chosen))


class OptionsForm(QWidget):
    changed = Signal()

    def __init__(self, options: ReadOptions) -> None:
        super().__init__()
        self.options = options
        self.sheet, self.header_row, self.separator = _Choices(), _Choices(), _Choices()
        self.decimal, self.day_first, self.encoding = _Choices(), _Choices(), _Choices()
        self.baskets, self.skip_hidden = _Choices(), QCheckBox()
        self.skip_hidden.setChecked(options.skip_hidden)
        self.skip_last = QSpinBox(minimum=_AUTOMATIC, maximum=99_999)
        self.skip_last.setKeyboardTracking(False)
        self.skip_last.setValue(_AUTOMATIC if options.skip_last is None else options.skip_last)
        self.missing = self._token_field(options.missing, self.tr("such as: -999; unknown"))
        self.not_missing = self._token_field(options.not_missing, self.tr("such as: NA"))
        self._layout = QFormLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapAllRows)
        for label, name in (
            (self.tr("&Sheet"), "sheet"),
            ("", "skip_hidden"),
            (self.tr("Ro&ws are"), "baskets"),
            (self.tr("Column &names"), "header_row"),
            (self.tr("Rows to s&kip at the end"), "skip_last"),
            (self.tr("Se&parator"), "separator"),
            (self.tr("Decimal &mark"), "decimal"),
            (self.tr("&Dates"), "day_first"),
            (self.tr("&Encoding"), "encoding"),
            (self.tr("&Also treat as missing"), "missing"),
            (self.tr("Ne&ver treat as missing"), "not_missing"),
        ):
            self._layout.addRow(label, getattr(self, name))
            self._watch(name, getattr(self, name))
        self.show_found(Found())

    def field(self, choice: Choice) -> QWidget:
        widget: QWidget = getattr(self, choice)
        return widget

    def label(self, choice: Choice) -> str:
        label: Any = self._layout.labelForField(self.field(choice))
        return str(label.text()).replace("&", "")

    def show_found(self, found: Found) -> None:
        options, kind = self.options, found.format
        self.sheet.offer({name: name for name in found.sheets}, options.sheet, found.sheet)
        self.header_row.offer(self._header_rows(found), options.header_row, found.header_row)
        self.separator.offer(self._separators(), options.separator, found.separator)
        marks = {".": self.tr("Point: 1,234.5"), ",": self.tr("Comma: 1.234,5")}
        self.decimal.offer(marks, options.decimal)
        orders = {
            True: self.tr("Day first: 31/12/2024"),
            False: self.tr("Month first: 12/31/2024"),
            "year": self.tr("Year first: 24-12-31"),
        }
        layouts = {False: self.tr("Cases, in columns"), True: self.tr("Baskets of items")}
        self.baskets.offer(layouts, options.baskets, found.baskets if found.format else None)
        hidden = len(found.hidden_rows)
        self.skip_hidden.setText(self.tr("Leave out the &hidden rows: {0:,}").format(hidden))
        self.day_first.offer(orders, options.day_first)
        self.encoding.offer(self._encodings(), options.encoding, found.encoding)
        automatic = self.tr("Automatic: {0}").format(found.skip_last)
        is_found = options.skip_last is None and found.skip_last is not None
        self.skip_last.setSpecialValueText(automatic if is_found else self.tr("Automatic"))
        by_rows = kind in (TEXT, WORKBOOK) and (options.range, options.heading_rows) == (None, None)
        label: Any = self._layout.labelForField(self.sheet)
        label.setText(self.tr("&Sheet") if kind is WORKBOOK else self.tr("&Sheet or table"))
        for widget, applies in (
            (self.sheet, kind is WORKBOOK or len(found.sheets) > 1),
            (self.skip_hidden, hidden > 0),
            (self.baskets, kind in (TEXT, WORKBOOK)),
            (self.header_row, by_rows or options.header_row is not None),
            (self.skip_last, (by_rows and not found.baskets) or options.skip_last is not None),
            (self.separator, kind is TEXT),
            (self.encoding, kind not in (WORKBOOK, PARQUET, ARCHIVE, None)),
        ):
            self._layout.setRowVisible(widget, applies)

    def _token_field(self, tokens: Iterable[str], example: str) -> QLineEdit:
        edit = QLineEdit(f"{_TOKEN_SEPARATOR} ".join(tokens), placeholderText=example)
        edit.setToolTip(self.tr("Words or numbers, with a semicolon between them"))
        return edit

    def _watch(self, name: str, widget: QWidget) -> None:
        def choose(value: object) -> None:
            self.options = structs.replace(self.options, **{name: value})
            if name == "sheet":
                self.options = structs.replace(self.options, range=None, heading_rows=None)
            if name in _RENUMBERING:
                self.options = structs.replace(self.options, skip_rows=(), keep_rows=())
            self.changed.emit()

        if isinstance(widget, QComboBox):
            widget.currentIndexChanged.connect(lambda index: choose(widget.itemData(index)))
        elif isinstance(widget, QCheckBox):
            widget.toggled.connect(choose)
        elif isinstance(widget, QSpinBox):
            widget.valueChanged.connect(lambda rows: choose(None if rows == _AUTOMATIC else rows))
        elif isinstance(widget, QLineEdit):
            widget.textChanged.connect(lambda text: choose(_tokens(text)))

    def _header_rows(self, found: Found) -> dict[int, str]:
        entries = {0: self.tr("None")}
        for place, row in islice(found.excerpt.items(), _HEADER_ROWS_OFFERED):
            number = place + 1
            if text := " ".join(", ".join(filter(None, row)).split()):
                entries[number] = (
                    self.tr("Row {0}").format(number) + f" – {text[:_ROW_TEXT_LENGTH]}"
                )
        return entries

    def _separators(self) -> dict[str, str]:
        return {
            ",": self.tr("Comma"),
            ";": self.tr("Semicolon"),
            "\t": self.tr("Tab"),
            " ": self.tr("Spaces"),
            "|": self.tr("Vertical bar"),
            ":": self.tr("Colon"),
            "~": self.tr("Tilde"),
            "^": self.tr("Caret"),
        }

    def _encodings(self) -> dict[str, str]:
        return {
            "utf_8": "UTF-8",
            "utf_16": "UTF-16",
            "utf_16_le": self.tr("UTF-16 without a byte order mark"),
            "cp1252": self.tr("Western – Windows-1252"),
            "mac_roman": self.tr("Western – Mac Roman"),
            "cp850": self.tr("Western – DOS 850"),
            "cp1250": self.tr("Central European – Windows-1250"),
            "iso8859_2": self.tr("Central European – ISO 8859-2"),
            "cp1251": self.tr("Cyrillic – Windows-1251"),
            "koi8_r": self.tr("Cyrillic – KOI8-R"),
            "cp866": self.tr("Cyrillic – DOS 866"),
            "cp1253": self.tr("Greek – Windows-1253"),
            "cp1254": self.tr("Turkish – Windows-1254"),
            "cp1255": self.tr("Hebrew – Windows-1255"),
            "cp1256": self.tr("Arabic – Windows-1256"),
            "cp1257": self.tr("Baltic – Windows-1257"),
            "cp1258": self.tr("Vietnamese – Windows-1258"),
            "cp874": self.tr("Thai – Windows-874"),
            "cp932": self.tr("Japanese – Shift JIS"),
            "gb18030": self.tr("Chinese, simplified – GB 18030"),
            "cp950": self.tr("Chinese, traditional – Big5"),
            "cp949": self.tr("Korean – Windows-949"),
        }


def _tokens(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split(_TOKEN_SEPARATOR))))
