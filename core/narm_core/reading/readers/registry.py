"""The reader of each format."""

from collections.abc import Callable

from narm_core.reading import formats
from narm_core.reading.readers.dbase import read_dbase
from narm_core.reading.readers.delimited import read_delimited
from narm_core.reading.readers.parquet import read_parquet
from narm_core.reading.readers.request import Request
from narm_core.reading.readers.statistics import read_sas, read_spss, read_stata
from narm_core.reading.readers.weka import read_arff
from narm_core.reading.readers.workbook import read_workbook
from narm_core.table.cells import Cells

READERS: dict[formats.Format, Callable[[Request], list[Cells]]] = {
    formats.TEXT: read_delimited,
    formats.WORKBOOK: read_workbook,
    formats.ARFF: read_arff,
    formats.SPSS: read_spss,
    formats.STATA: read_stata,
    formats.SAS: read_sas,
    formats.PARQUET: read_parquet,
    formats.DBF: read_dbase,
}
