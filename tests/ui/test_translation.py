import subprocess
import sysconfig
from pathlib import Path
from xml.etree import ElementTree

from PySide6.QtCore import QLocale
from PySide6.QtWidgets import QApplication

import narm_ui
from narm_ui.application import install_translations
from narm_ui.rules.page import RulesPage
from narm_ui.workspace import Workspace

PROGRAMS = Path(sysconfig.get_path("scripts"))


def test_extracted_words_can_be_translated_and_loaded(qtbot, qapp, tmp_path):
    words = tmp_path / "narm_de.ts"
    sources = list(Path(narm_ui.__file__).parent.rglob("*.py"))
    subprocess.run([PROGRAMS / "pyside6-lupdate", *sources, "-ts", words], check=True)
    tree = ElementTree.parse(words)
    # Words that lupdate cannot assign to a class would never be looked up.
    assert all(context.findtext("name") for context in tree.iter("context"))
    for message in tree.iter("message"):
        message.find("translation").text = "»" + message.findtext("source")
    tree.write(words, "utf-8")
    subprocess.run([PROGRAMS / "pyside6-lrelease", words], check=True)
    translators = install_translations(qapp, QLocale("de"), str(tmp_path))
    try:
        qtbot.addWidget(page := RulesPage(Workspace()))
        assert page.table_button.text() == "»Ta&ble"
    finally:
        for translator in translators:
            QApplication.removeTranslator(translator)
