"""The manual's pages: the Markdown files of docs/manual/."""

import re
from pathlib import Path
from typing import NamedTuple

import narm_resources

_LINK_TO_PAGE = re.compile(r"\[([^\]]+)\]\(([\w-]+)\.md\)")
_LINK_OUT = re.compile(r"\[([^\]]+)\]\(\.\./([^)#]+)[^)]*\)")


class Page(NamedTuple):
    name: str
    title: str
    text: str


def manual_folder() -> Path:
    """Inside the package once installed; docs/manual/ itself in a checkout."""
    package = Path(narm_resources.__file__).parent
    installed = package / "manual"
    return installed if installed.is_dir() else package.parents[1] / "docs" / "manual"


def read_pages() -> list[Page]:
    """The index, then the pages that it links to, in its order."""

    def page(title: str, name: str) -> Page:
        text = (manual_folder() / f"{name}.md").read_text("utf-8")
        # The other docs are not shipped, so a link to one only says where it is.
        return Page(name, title, _LINK_OUT.sub(r"\1 (`docs/\2` in the source code)", text))

    index = page("Contents", "index")
    return [index, *(page(*link) for link in _LINK_TO_PAGE.findall(index.text))]
