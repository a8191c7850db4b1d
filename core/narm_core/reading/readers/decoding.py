"""Bytes to text."""

from narm_core.reading.readers.request import Request
from narm_core.table.questions import UnclearFile

_USUAL = ["utf_8", "utf_16", "cp1252"]


def decoded(request: Request, data: bytes) -> str:
    """In the encoding that the user chose, or else a usual one, which is noted in `found`."""
    from charset_normalizer import from_bytes

    chosen = request.options.encoding
    # A table is no prose, so the library is told not to judge how naturally the text reads.
    match = from_bytes(
        data,
        cp_isolation=[chosen.removesuffix("-sig")] if chosen else _USUAL,
        steps=1,
        chunk_size=1,
        threshold=10,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise UnclearFile(
            f'"{request.name}" is not text in {chosen or "UTF-8, UTF-16 or Windows-1252"}.',
            "encoding",
            "If it is text, name its code page, as in --encoding cp1250; "
            "if not, save its table as CSV or .xlsx.",
        )
    request.found.encoding = match.encoding
    return str(match).removeprefix("\ufeff")
