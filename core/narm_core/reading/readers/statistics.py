"""SPSS, Stata and SAS files, with all that they declare of their variables."""

import codecs
import math
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyreadstat

from narm_core.errors import InputError
from narm_core.reading.collecting import as_text, from_array, from_values
from narm_core.reading.readers.display_formats import as_sas_shows, as_spss_shows, as_stata_shows
from narm_core.reading.readers.request import Request
from narm_core.reading.readers.trial import try_apart
from narm_core.table.cells import Cells
from narm_core.table.limits import check_size
from narm_core.table.value_labels import with_value_labels
from narm_core.table.words import counted, tidy

Facts: TypeAlias = Any
"""pyreadstat's metadata."""

_SAV_HEADER_BYTES = _RECORD = 80
_MEMBER = re.compile(rb"HEADER RECORD\*{7}MEMB(ER|V8)  HEADER RECORD!{7}")
_ABOUT_ENCODING = re.compile("encoding|character set|byte sequence")
_ICONV_NAMES = {
    "MAC-ROMAN": "MACINTOSH",
    "UTF-16-LE": "UTF-16LE",
    "UTF-16-BE": "UTF-16BE",
    "SHIFT-JIS": "SHIFT_JIS",
}
_LONGEST_SAV_STRING, _SAV_SEGMENT = 255, 252


def read_spss(request: Request) -> list[Cells]:
    header = request.read(_SAV_HEADER_BYTES)
    if not header.startswith(b"$FL"):
        try_apart(request, "read_por")
        return _read(request, pyreadstat.read_por, as_spss_shows)[0]
    try_apart(request, "read_sav")
    read = partial(pyreadstat.read_sav, encoding=_encoding(request), user_missing=True)
    columns, facts = _read(request, read, as_spss_shows)
    weight = _weight_name(header, facts)
    chosen = {
        name: as_text(ticks["counted_value"])
        for ticks in (facts.mr_sets or {}).values()
        if ticks["is_dichotomy"]
        for name in ticks["variable_list"]
    }
    return [
        replace(cells, is_weight=cells.name == weight, is_tick=_is_tick(cells, chosen))
        for cells in columns
    ]


def read_stata(request: Request) -> list[Cells]:
    try_apart(request, "read_dta")
    read = partial(pyreadstat.read_dta, encoding=_encoding(request))
    return _read(request, read, as_stata_shows)[0]


def read_sas(request: Request) -> list[Cells]:
    is_transport = request.read(6) == b"HEADER"
    reader = "read_xport" if is_transport else "read_sas7bdat"
    if not is_transport and request.options.sheet is not None:
        raise InputError(f'"{request.name}" holds one table, so there is none to choose.')
    member = _chosen_member(request) if is_transport else None
    labels = _catalog_labels(request)

    def read(stream: object, **arguments: object) -> tuple[Any, Facts]:
        frame, facts = getattr(pyreadstat, reader)(stream, encoding=_encoding(request), **arguments)
        for name, style in facts.original_variable_types.items():
            if known := labels.get(_format_name(style or "")):
                facts.variable_value_labels[name] = known
        return frame, facts

    table = replace(request, content=member)
    try_apart(table, reader)
    return _read(table, read, as_sas_shows)[0]


def _chosen_member(request: Request) -> bytes:
    """One table of a transport file, as a file. The library would run on into the next."""
    if request.size % _RECORD:
        raise request.damaged("its last record is not whole")
    data = request.read()
    heads = [head for head in _MEMBER.finditer(data) if head.start() % _RECORD == 0]
    spans = pairwise([*(head.start() for head in heads), len(data)])
    members: dict[str, tuple[int, int]] = {}
    for head, span in zip(heads, spans, strict=True):
        at, width = span[0] + 2 * _RECORD + 8, 32 if head[1] == b"V8" else 8
        name = data[at : at + width].decode("latin-1").strip()
        members[f"{name} ({len(members) + 1})" if name in members else name] = span
    if not members:
        raise request.damaged("it has no table")
    names = list(members)
    chosen = request.wanted_part(names, "table") or request.tell_part(names, names[0], "table")
    return data[: heads[0].start()] + data[slice(*members[chosen])]


def _catalog_labels(request: Request) -> dict[str, Any]:
    """SAS keeps value labels in a file of their own, without which the table is still whole."""
    paths = (request.path.with_name(f"{stem}.sas7bcat") for stem in (request.path.stem, "formats"))
    if (path := next(filter(Path.is_file, paths), None)) is None:
        return {}
    catalog = replace(request, path=path)
    try:
        try_apart(catalog, "read_sas7bcat")
        with catalog.through_library():
            _, facts = pyreadstat.read_sas7bcat(str(path), encoding=_encoding(request))
    except (InputError, PermissionError):
        request.check_stop()
        request.note(f'The value labels in "{path.name}" could not be read, so codes are shown.')
        return {}
    return {_format_name(name): labels for name, labels in facts.value_labels.items()}


def _format_name(style: str) -> str:
    """Without its width and dot: WORKSHOP for WORKSHOP8."""
    return style.rstrip("0123456789.").upper()


def _encoding(request: Request) -> str | None:
    """The user's choice under the name that iconv, and so the library, has for it."""
    if (chosen := request.options.encoding) is None:
        return None
    with suppress(LookupError):
        chosen = codecs.lookup(chosen).name
    name = chosen.upper().replace("_", "-").replace("ISO8859", "ISO-8859").removesuffix("-SIG")
    return _ICONV_NAMES.get(name, name)


def _read(
    request: Request, read: Callable[..., tuple[Any, Facts]], shown: Callable[[Cells, str], Cells]
) -> tuple[list[Cells], Facts]:
    def call(**arguments: object) -> tuple[Any, Facts]:
        with request.through_library(), request.open() as stream:
            try:
                return read(stream, disable_datetime_conversion=True, **arguments)
            except Exception as error:
                if isinstance(error, UnicodeError) or _ABOUT_ENCODING.search(str(error)):
                    raise request.wrong_encoding() from error
                raise

    _, facts = call(metadataonly=True)
    request.found.encoding = facts.file_encoding or "utf_8"
    check_size(facts.number_rows or 0, facts.number_columns)
    if not all(facts.column_names):
        raise request.damaged("a variable has no name")
    frame, facts = call()
    columns = []
    for position, (name, series) in enumerate(frame.items()):
        request.progress(position / frame.shape[1])
        columns.append(_variable(request, name, series, facts, shown))
    return columns, facts


def _variable(
    request: Request,
    name: str,
    series: pd.Series,
    facts: Facts,
    shown: Callable[[Cells, str], Cells],
) -> Cells:
    stored = facts.readstat_variable_types[name]
    missing = [(span["lo"], span["hi"]) for span in facts.missing_ranges.get(name, ())]
    title = tidy(facts.column_names_to_labels.get(name) or "")
    if stored == "string":
        cells = replace(from_values(name, series.tolist()), declared="strings", title=title)
        cells = replace(cells, missing_words=tuple(tidy(low) for low, _ in missing))
    else:
        numbers = series.to_numpy(np.float32 if stored == "float" else np.float64, na_value=np.nan)
        is_code = np.zeros(len(numbers), np.bool_)
        for low, high in missing:
            is_code |= (numbers >= low) & (numbers <= high)
        cells = replace(from_array(name, numbers), declared="numeric", title=title)
        style = facts.original_variable_types.get(name) or ""
        if shown(cells, style) is not cells:
            if count := int(is_code.sum()):
                request.note(
                    f'Counted as missing: {counted(count, "cell")} in column "{name}" with a code '
                    "that the file declares missing."
                )
            return shown(replace(cells, numbers=np.where(is_code, np.nan, numbers)), style)
        cells = replace(cells, missing_codes=tuple(np.unique(numbers[is_code]).tolist()))
    if labels := facts.variable_value_labels.get(name):
        return with_value_labels(cells, labels, facts.variable_measure.get(name, ""))
    return cells


def _is_tick(cells: Cells, chosen: dict[str, str]) -> bool:
    """In a set of multiple responses, one of each variable's two codes counts as chosen."""
    codes = [as_text(code) for code, _ in cells.value_labels]
    return len(codes) == 2 and codes[1] == chosen.get(cells.name)


def _weight_name(header: bytes, facts: Facts) -> str | None:
    """The header gives the weight's place in a case, from 1 and in steps of eight bytes."""
    is_little_endian = header[64] in (2, 3)
    wanted, place = int.from_bytes(header[76:80], "little" if is_little_endian else "big"), 1
    for name in facts.column_names:
        is_string = facts.readstat_variable_types[name] == "string"
        if place == wanted and not is_string:
            return str(name)
        width = facts.variable_storage_width[name] if is_string else 8
        if width > _LONGEST_SAV_STRING + 1:
            width = int(re.sub(r"\D", "", facts.original_variable_types[name]) or width)
            whole = math.ceil(width / _SAV_SEGMENT) - 1
            width += whole * (_LONGEST_SAV_STRING + 1 - _SAV_SEGMENT)
        place += math.ceil(width / 8)
    return None
