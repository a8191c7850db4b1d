"""Files that hold other files: zip, gzip, bzip2 and xz.

The chosen one is unpacked into a private temporary folder, and read from there like any other.
"""

import bz2
import gzip
import lzma
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO, Any
from zipfile import ZipFile, ZipInfo

from msgspec import structs

from narm_core.errors import InputError
from narm_core.reading.formats import FILE_PATTERNS
from narm_core.reading.readers.request import Request
from narm_core.reading.readers.unpacking import check_unpacked, password_refusal

_BLOCK_BYTES = 1 << 20
_OPENERS: dict[bytes, Callable[..., Any]] = {b"\x1f": gzip.open, b"B": bz2.open, b"\xfd": lzma.open}
_COMPANIONS = (".cpg", ".sas7bcat", ".dbt", ".fpt")
_UNSAFE_IN_A_NAME = re.compile(r'[\x00-\x1f<>:"/\\|?*]|^\.*$')
_LONGEST_NAME = 60


@contextmanager
def unpacked(request: Request) -> Iterator[Request]:
    """The request for the table inside. It reports to the same `found`."""
    with TemporaryDirectory(prefix="narm-", ignore_cleanup_errors=True) as folder:
        with request.through_library(), request.open() as stream:
            first = stream.read(1)
            stream.seek(0)
            if first in _OPENERS:
                path = _write(request, _OPENERS[first](stream), folder, request.path.stem)
                member, sheet = None, request.options.sheet
            else:
                with ZipFile(stream) as archive:
                    member, sheet = _chosen_member(request, archive)
                    path = _extract(request, archive, member, folder)
        members, found = request.found.sheets, request.found
        found.sheets, options = list[str](), structs.replace(request.options, sheet=sheet)
        try:
            yield replace(request, path=path, options=options, content=None)
        finally:
            if member and members[1:]:
                name = member.filename
                found.sheet = f"{name}/{found.sheet}" if found.sheets else name
                found.sheets = [*members, *(f"{name}/{inner}" for inner in found.sheets)]


def _chosen_member(request: Request, archive: ZipFile) -> tuple[ZipInfo, str | None]:
    """And the sheet in it. Among several files, that is chosen as in book.xlsx/Sheet2."""
    files = {
        member.filename: member
        for member in archive.infolist()
        if member.file_size
        and not re.search(r"(?:^|/)(?:__MACOSX|\.[^./]|~\$)", member.filename)
        and not member.filename.lower().endswith(_COMPANIONS)
    }
    suffixes = tuple(pattern.removeprefix("*") for pattern in FILE_PATTERNS)
    names = [name for name in files if name.lower().endswith(suffixes) or len(files) == 1]
    if not names:
        raise InputError(
            f'"{request.name}" is an archive without a table. Save the table as CSV or .xlsx.'
        )
    wanted, request.found.sheets = request.options.sheet or "", names
    for name in names:
        if wanted.startswith(f"{name}/"):
            return files[name], wanted.removeprefix(f"{name}/")
    if len(names) == 1:
        return files[names[0]], None if wanted in ("", names[0]) else wanted
    largest = max(names, key=lambda name: files[name].file_size)
    chosen = request.wanted_part(names, "file") or request.tell_part(names, largest, "file")
    return files[chosen], None


def _extract(request: Request, archive: ZipFile, member: ZipInfo, folder: str) -> Path:
    """With the files beside it that name its encoding or hold its labels."""
    if member.flag_bits & 1:
        raise password_refusal(request)
    place = PurePosixPath(member.filename)
    wanted = {str(place.with_suffix(suffix)) for suffix in _COMPANIONS}
    wanted.add(str(place.with_name("formats.sas7bcat")))
    members = [*map(archive.getinfo, wanted.intersection(archive.namelist())), member]
    check_unpacked(request, sum(each.file_size for each in members))
    for each in members:
        path = _write(request, archive.open(each), folder, PurePosixPath(each.filename).name)
    return path


def _write(request: Request, source: IO[bytes], folder: str, name: str) -> Path:
    path, size = Path(folder, _UNSAFE_IN_A_NAME.sub("_", name)[-_LONGEST_NAME:]), 0
    with source, path.open("wb") as target:
        for block in iter(partial(source.read, _BLOCK_BYTES), b""):
            request.check_stop()
            check_unpacked(request, size := size + len(block))
            target.write(block)
    return path
