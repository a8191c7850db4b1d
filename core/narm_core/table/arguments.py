"""Reading options as command-line arguments."""

from collections.abc import Collection, Iterator

from narm_core.errors import InputError, suggest
from narm_core.table.options import DateOrder, ReadOptions

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "space": " "}
DECIMAL_MARKS = {"point": ".", "comma": ","}
DATE_ORDERS: dict[str, DateOrder] = {"day-first": True, "month-first": False, "year-first": "year"}
ROW_LAYOUTS = {"cases": False, "baskets": True}


def reading_choices(options: ReadOptions) -> Iterator[tuple[str, str]]:
    names: dict[object, str] = {
        value: name
        for known in (SEPARATORS, DECIMAL_MARKS, DATE_ORDERS)
        for name, value in known.items()
    }
    single = {
        "--sheet": options.sheet,
        "--header-row": options.header_row,
        "--skip-last": options.skip_last,
        "--separator": names.get(options.separator, options.separator),
        "--decimal": names.get(options.decimal),
        "--encoding": options.encoding,
        "--dates": names.get(options.day_first),
        "--rows-are": next((n for n, are in ROW_LAYOUTS.items() if are is options.baskets), None),
        "--hidden-rows": "skip" if options.skip_hidden else None,
    }
    yield from ((option, str(value)) for option, value in single.items() if value is not None)
    yield from (("--skip-row", str(number)) for number in options.skip_rows)
    yield from (("--keep-row", str(number)) for number in options.keep_rows)
    yield from (("--missing", token) for token in options.missing)
    yield from (("--not-missing", token) for token in options.not_missing)
    yield from (("--categorical", name) for name in options.categorical)


def split_assignment(known: Collection[str], option: str, text: str) -> tuple[str, str]:
    """COLUMN=VALUE, where both may themselves hold an equals sign."""
    if names := [name for name in known if text.startswith(f"{name}=")]:
        name = max(names, key=len)
        return name, text[len(name) + 1 :]
    name, sign, _ = text.partition("=")
    if not sign:
        raise InputError(f'{option} takes COLUMN=…, but "{text}" has no equals sign.')
    raise InputError(f'{option}: the table has no column "{name}". {suggest(name, known)}')
