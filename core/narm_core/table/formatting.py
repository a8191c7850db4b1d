"""Numbers and dates as text that reads back to the same value."""

from datetime import datetime, time, timedelta

_EPOCH = datetime(1970, 1, 1)


def format_number(value: float) -> str:
    return repr(float(value) + 0.0).removesuffix(".0")


def brief_number(value: float, beside: float | None = None) -> str:
    """For an axis: four digits, or the few more that tell it from the label `beside` it."""
    for digits in range(4, 18):
        text = f"{value + 0.0:.{digits}g}"
        if beside is None or beside == value or text != f"{beside:.{digits}g}":
            break
    return f"{value:.0f}" if 1e4 <= abs(value) < 1e10 and digits == 4 else text


def to_datetime(seconds: float) -> datetime:
    return _EPOCH + timedelta(seconds=float(seconds))


def to_seconds(moment: datetime) -> float:
    return (moment - _EPOCH).total_seconds()


def format_date(seconds: float, separator: str = " ") -> str:
    """ISO 8601, without the time of day at midnight."""
    moment = to_datetime(seconds)
    return moment.date().isoformat() if moment.time() == time() else moment.isoformat(separator)


def format_clock(hours: float) -> str:
    minutes, seconds = divmod(round(hours * 3600), 60)
    return f"{minutes // 60:02}:{minutes % 60:02}" + (f":{seconds:02}" if seconds else "")


FIRST_SECOND = to_seconds(datetime.min)
LAST_SECOND = to_seconds(datetime(9999, 12, 31, 23, 59, 59))
