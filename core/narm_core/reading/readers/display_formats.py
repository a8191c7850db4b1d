"""SPSS, Stata and SAS store dates and times as numbers. A variable's format says what they count.

Each function returns the very same cells for a format that is none of these.
"""

import re
from dataclasses import replace
from datetime import datetime

import numpy as np

from narm_core.arrays import Floats
from narm_core.reading.collecting import as_dates, as_hours, as_percentages
from narm_core.table.cells import Cells
from narm_core.table.formatting import to_seconds
from narm_core.table.parsing.times import DAY

_SPSS_EPOCH = to_seconds(datetime(1582, 10, 14))
_EPOCH_1960 = to_seconds(datetime(1960, 1, 1))

_SPSS_DATE = re.compile(r"[AEJS]?DATE|WKYR|YMDHMS")
_SPSS_TIME = re.compile(r"[DM]?TIME")
_STATA_UNIT = re.compile(r"%-?(?:t([cCdwmqh])|d)(.*)")
_STATA_DAY_PARTS = re.compile(r"CC|cc|YY|yy|Mon|mon|NN|nn|DD|dd|JJJ|jjj")
_MONTHS_IN = {"m": 1, "q": 3, "h": 6}
_SAS_DATETIME = re.compile(
    r"DATETIME|DATEAMPM|DT(?:DATE|MONYY|WKDATX|WEEKV|YEAR|YYQC)|MDYAMPM|NLDATM"
    r"|(?:[BE]|IS)8601(?:D[NTXZ]|LX)|[A-Z]{3}DFDT"
)
_SAS_DATE = re.compile(
    r"(?:DATE|DAY|DOWNAME|JULIAN|JULDAY|MON(?:TH|NAME|YY)|QTRR?|YEAR|WEEK(?:DATE|DATX|DAY|[UVW])"
    r"|WORDDAT[EX]|(?:DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|YYMON|NLDATE\w*|YYWEEK[UVW]"
    r"|[A-Z]{3}DF(?:D[DEN]|DWN|M[NY]|W[DK]X)|MINGUO|NENGO|H(?:EB)?DATE|PDJUL[GI]|YYQZ"
    r"|(?:[BE]|IS)8601DA)[\d.]*$"
)
_SAS_TIME = re.compile(
    r"(?:TIME(?:AMPM)?|TOD|HHMM|HOUR|MMSS|NLTIME|(?:[BE]|IS)8601(?:T[MXZ]|LZ))[\d.]*$"
)


def as_spss_shows(cells: Cells, format: str) -> Cells:
    if cells.numbers is None:
        return cells
    if months := {"MOYR": 1, "QYR": 3}.get(format.rstrip("0123456789.")):
        moments = as_dates(cells, cells.numbers + _SPSS_EPOCH).numbers
        assert moments is not None
        since = moments.astype("datetime64[s]").astype("datetime64[M]") - np.datetime64("1960-01")
        starts = since / np.timedelta64(1, "M") // months * months
        return as_dates(cells, _months_after_1960(starts))
    if _SPSS_DATE.match(format):
        return as_dates(cells, cells.numbers + _SPSS_EPOCH)
    if _SPSS_TIME.match(format):
        return as_hours(cells, cells.numbers, may_be_clock=format.startswith("TIME"))
    return cells


@np.errstate(all="ignore")
def as_stata_shows(cells: Cells, format: str) -> Cells:
    numbers, found = cells.numbers, _STATA_UNIT.match(format)
    if numbers is None or found is None:
        return cells
    unit, details = found[1] or "d", found[2]
    if unit in "cC":
        if details and not _STATA_DAY_PARTS.search(details):
            return as_hours(cells, numbers / 1000 % DAY, may_be_clock=True)
        return as_dates(cells, numbers / 1000 + _EPOCH_1960)
    if unit == "d":
        return as_dates(cells, np.floor(numbers) * DAY + _EPOCH_1960)
    if unit == "w":
        # Each of Stata's years has 52 weeks, of which the last is longer.
        years, weeks = np.divmod(np.floor(numbers), 52)
        return as_dates(cells, _months_after_1960(years * 12) + weeks * 7 * DAY)
    return as_dates(cells, _months_after_1960(np.floor(numbers) * _MONTHS_IN[unit]))


@np.errstate(all="ignore")
def as_sas_shows(cells: Cells, format: str) -> Cells:
    numbers, format = cells.numbers, format.upper()
    if numbers is None:
        return cells
    if _SAS_DATETIME.match(format):
        return as_dates(cells, numbers + _EPOCH_1960)
    if _SAS_DATE.match(format):
        return as_dates(cells, np.floor(numbers) * DAY + _EPOCH_1960)
    if _SAS_TIME.match(format):
        return as_hours(cells, numbers, may_be_clock=not format.startswith("MMSS"))
    if format.startswith("PERCENT"):
        return replace(cells, numbers=as_percentages(numbers))
    return cells


def _months_after_1960(months: Floats) -> Floats:
    is_sound = np.abs(months) < 12 * 10_000
    starts = np.datetime64("1960-01") + np.where(is_sound, months, 0).astype("timedelta64[M]")
    return np.where(is_sound, starts.astype("datetime64[s]").astype(np.float64), np.nan)
