"""The tables and views of an SQLite database, which is only ever read."""

import sqlite3
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

from narm_core.errors import InputError
from narm_core.reading.readers.request import Request
from narm_core.reading.readers.rows import columns_from_rows
from narm_core.table.cells import Cells
from narm_core.table.limits import check_size

_STEPS_AT_A_TIME = 100_000
_LISTING = """
    SELECT name, rootpage > 0 FROM sqlite_master
    WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite!_%' ESCAPE '!'
"""


def read_sqlite(request: Request) -> list[Cells]:
    path = request.path.resolve()
    # Even a reader leaves files beside a database, unless it takes it for unchanging. That would
    # miss the rows that are still in its log.
    is_in_use = any(Path(f"{path}-{log}").exists() for log in ("wal", "journal"))
    # The empty host lets SQLite take a path on a Windows share.
    place = quote(path.as_posix(), errors="surrogateescape")
    address = f"file://{'' if place[0] == '/' else '/'}{place}?mode=ro&immutable={not is_in_use:d}"
    with request.through_library(), closing(sqlite3.connect(address, uri=True)) as database:
        database.execute("PRAGMA trusted_schema = OFF")
        database.set_progress_handler(lambda: request.stop.requested, _STEPS_AT_A_TIME)
        listing = dict(database.execute(_LISTING).fetchall())
        # Views and virtual tables are worked out when read, so only the user chooses them.
        sizes = {
            name: database.execute(f"SELECT count(*) FROM {_quoted(name)}").fetchone()[0]
            for name, is_stored in listing.items()
            if is_stored
        }
        names = list(listing)
        if (chosen := request.wanted_part(names, "table")) is None:
            if not sizes:
                raise InputError(f'"{request.name}" is a database without a table.')
            chosen = request.tell_part(names, max(sizes, key=sizes.__getitem__), "table")
        request.found.encoding = encoding = request.options.encoding or "utf_8"
        try:
            database.text_factory = lambda text: text.decode(encoding)
            rows = database.execute(f"SELECT * FROM {_quoted(chosen)}")
            columns = [column[0] for column in rows.description]
            check_size(sizes.get(chosen, 0), len(columns))
            return columns_from_rows(request, columns, rows, sizes.get(chosen, 0))
        except (UnicodeError, LookupError) as error:
            raise request.wrong_encoding() from error


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
