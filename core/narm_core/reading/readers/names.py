"""The column names and labels that several rows of a heading make."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import zip_longest

from narm_core.reading.readers.profile import RULED, Profile, Row, cell_at, filled
from narm_core.table.words import DASHES

_LONGEST_GROUP = 50


@dataclass(frozen=True)
class Header:
    """Rows are counted from 0 among those in which it was sought."""

    names: Row
    """Empty if the table has none."""
    first_row: int
    first_data_row: int
    titles: Row = ()
    """The wording of a question, or each name with that of its group."""
    headings: Mapping[int, Row] = field(default_factory=dict)
    """The rows between the names and the data, such as units, which the user can bring back."""


def is_blank(row: Row) -> bool:
    return all(not cell or RULED.fullmatch(cell) or cell in DASHES for cell in row)


def marked_header(rows: Sequence[Row], first: int, start: int) -> Header:
    """Of the rows that the user marked, the first with the most different cells has the names."""
    if first >= start:
        return Header((), start, start)
    cells = {at: list(filter(None, rows[at][1:])) for at in range(first, start)}
    position = max(cells, key=lambda at: (len(set(cells[at])), len(cells[at])))
    header = joined_header(rows, first, position, start)
    in_full = reduce(lambda lower, upper: _under_groups(upper, lower), rows[first:start][::-1])
    names = reduce(lambda names, row: filled_from(row, names), rows[first:start], header.names)
    return Header(names, first, start, header.titles or in_full)


def joined_header(rows: Sequence[Row], first: int, position: int, start: int) -> Header:
    """The names at `position`, joined with as many of the rows around them as tell them apart.

    Names that repeat, as "mean" does under "Before" and "After", get their group's. A blank one
    stands in another row, or belongs to a question on its left and has an option below it.
    """
    names, top, titles, headings = rows[position], position, rows[position][:0], {}
    for at in reversed(range(first, position)):
        joined = _under_groups(rows[at], names)
        is_brief = max(map(len, rows[at]), default=0) <= _LONGEST_GROUP
        if _repeats(joined) < _repeats(names) and (is_brief or not _repeats(joined)):
            names, top, titles = joined, at, ()
        elif at == position - 1 and filled(whole := filled_from(rows[at], names)) > filled(names):
            names, top, titles = whole, at, joined
    for at in range(position + 1, start):
        row, is_next = rows[at], at == position + 1
        if is_next and _repeats(names) and not _repeats(joined := _under_groups(names, row)):
            names = joined
        elif not is_blank(row):
            names = _under_questions(names, row) if is_next else names
            headings[at] = row
    wording = next(iter(headings.values()), ())
    words = list(filter(None, wording))
    if 2 * len(set(words)) > len(words) and any(len(word.split()) > 2 for word in words):
        titles = [" ".join(word.split()) for word in wording]
    return Header(names, top, start, titles, headings)


def names_index(row: Row, header: Header, profile: Profile) -> bool:
    """Below two rows of names, a pivot table names its first columns in a row of their own."""
    count, names = filled(row), header.names
    is_corner = count > 0 and all(row[:count]) and not any(names[:count])
    is_own = not profile.values(row) and 2 * sum(profile.recurring(row)) < count
    return is_corner and is_own and bool(cell_at(names, count))


def _repeats(names: Row) -> int:
    return filled(names) - len(set(filter(None, names)))


def filled_from(other: Row, names: Row) -> Row:
    return [name or cell_at(other, column) for column, name in enumerate(names)]


def _under_questions(questions: Row, options: Row) -> Row:
    """A question with several options stands above the first of them alone."""
    joined, question = [], ""
    for at, (upper, lower) in enumerate(zip_longest(questions, options, fillvalue="")):
        question = upper or question
        is_spanned = not cell_at(questions, at + 1) and cell_at(options, at + 1)
        is_option = lower and (is_spanned if upper else at)
        joined.append(f"{question} {lower}".strip() if is_option else upper)
    return joined


def _under_groups(groups: Row, names: Row) -> Row:
    """A group's name stands above its first column alone, if its cells were merged."""
    joined, group = [], ""
    for upper, lower in zip_longest(groups, names, fillvalue=""):
        joined.append(f"{upper or group} {lower}".strip() if lower else upper)
        group = (upper or group) if lower else ""
    return joined
