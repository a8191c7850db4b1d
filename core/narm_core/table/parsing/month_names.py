"""The names of the months in other languages, as spreadsheets write them into dates."""

import re
from collections import defaultdict

_ENGLISH = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"
_OTHERS = (
    "januar/jänner februar märz/mrz april mai juni juli august september oktober november dezember",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "januari februari maart/mrt april mei juni juli augustus september oktober november december",
    "januari februari mars/marts april maj juni juli augusti september oktober november desember",
    "styczeń/stycznia luty/lutego marzec/marca kwiecień/kwietnia maja czerwiec/czerwca lipiec/lipca"
    " sierpień/sierpnia wrzesień/września października listopada grudzień/grudnia",
    "ocak şubat mart nisan mayıs haziran temmuz ağustos eylül ekim kasım aralık",
    "январь/января февраль/февраля марта апрель/апреля май/мая июнь/июня июль/июля августа"
    " сентябрь/сентября октябрь/октября ноябрь/ноября декабрь/декабря",
)
_SHORTEST = 3
_NAME = re.compile(r"(?:(?<=\d )de )?([^\W\d_]{3,})\.?(?: de(?= \d))?")
"""Spanish and Portuguese write "4 de marzo de 2024"."""


def _months_by_start() -> dict[str, str]:
    """Each language shortens its names, by three letters or more. "jui" could be two months."""
    months = defaultdict(set)
    for language in _OTHERS:
        for english, forms in zip(_ENGLISH.split(), language.split(), strict=True):
            for name in forms.split("/"):
                for length in range(_SHORTEST, len(name) + 1):
                    months[name[:length]].add(english)
    return {start: found.pop() for start, found in months.items() if len(found) == 1}


_MONTHS = _months_by_start()


def with_english_month(word: str) -> str:
    return _NAME.sub(lambda name: _MONTHS.get(name[1].lower(), name[0]), word, count=1)
