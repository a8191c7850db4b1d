"""A drawing as a group of Word's own shapes, which stay sharp and can be edited."""

from collections.abc import Iterator, Sequence
from html import escape

from narm_core.pictures.shapes import (
    FONT_SIZE,
    LINE,
    ON_PAPER,
    Box,
    Dots,
    Drawing,
    Shape,
    Spot,
    Text,
    usual_width,
)

PIXEL = 9525
"""In English Metric Units."""
_OFFICE, _WORD = (
    "http://schemas.openxmlformats.org",
    "http://schemas.microsoft.com/office/word/2010",
)
_NAMESPACES = {
    "w": f"{_OFFICE}/wordprocessingml/2006/main",
    "a": f"{_OFFICE}/drawingml/2006/main",
    "wp": f"{_OFFICE}/drawingml/2006/wordprocessingDrawing",
    "mc": f"{_OFFICE}/markup-compatibility/2006",
    "wpg": f"{_WORD}/wordprocessingGroup",
    "wps": f"{_WORD}/wordprocessingShape",
}
_RECTANGLE = '<a:prstGeom prst="rect"><a:avLst/></a:prstGeom>'
_NO_LINE = "<a:ln><a:noFill/></a:ln>"
_ALIGNMENTS = {"start": "left", "middle": "center", "end": "right"}
_FULL_TURN = 21_600_000
_HALF_POINTS = int(FONT_SIZE * 1.5)

_Area = tuple[float, float, float, float]


def drawing_xml(drawing: Drawing, numbers: Iterator[int]) -> str:
    """The content of a run. `numbers` gives the ids, which must differ within a document."""
    size = f'cx="{_emu(drawing.width)}" cy="{_emu(drawing.height)}"'
    declared = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in _NAMESPACES.items())
    # Some programs stretch a group to what it holds, so an unseen shape spans it.
    whole = _shape((0, 0, drawing.width, drawing.height), f"{_RECTANGLE}<a:noFill/>{_NO_LINE}")
    parts = (whole, *(_element(shape, drawing.width) for shape in drawing.shapes))
    shapes = "".join(
        f'<wps:wsp><wps:cNvPr id="{next(numbers)}" name="Shape"/>{part}</wps:wsp>' for part in parts
    )
    return (
        f'<mc:AlternateContent {declared}><mc:Choice Requires="wpg"><w:drawing>'
        f'<wp:inline distT="0" distB="0" distL="0" distR="0"><wp:extent {size}/>'
        f'<wp:docPr id="{next(numbers)}" name="Picture" descr="{escape(drawing.description)}"/>'
        f'<a:graphic><a:graphicData uri="{_NAMESPACES["wpg"]}"><wpg:wgp><wpg:cNvGrpSpPr/>'
        f'<wpg:grpSpPr><a:xfrm><a:off x="0" y="0"/><a:ext {size}/><a:chOff x="0" y="0"/>'
        f"<a:chExt {size}/></a:xfrm></wpg:grpSpPr>{shapes}</wpg:wgp></a:graphicData></a:graphic>"
        f"</wp:inline></w:drawing></mc:Choice><mc:Fallback><w:t>{escape(drawing.description)}</w:t>"
        "</mc:Fallback></mc:AlternateContent>"
    )


def _emu(pixels: float) -> int:
    return round(pixels * PIXEL)


def _shape(area: _Area, looks: str, text: str = "") -> str:
    x, y, width, height = map(_emu, area)
    frame = f'<a:xfrm><a:off x="{x}" y="{y}"/><a:ext cx="{width}" cy="{height}"/></a:xfrm>'
    kind = '<wps:cNvSpPr txBox="1"/>' if text else "<wps:cNvSpPr/>"
    return f"{kind}<wps:spPr>{frame}{looks}</wps:spPr>{text or '<wps:bodyPr/>'}"


def _element(shape: Shape, room: float) -> str:
    fill = f'<a:solidFill><a:srgbClr val="{ON_PAPER[shape.ink][1:]}"/></a:solidFill>'
    if isinstance(shape, Text):
        return _text(shape, room)
    if isinstance(shape, Box):
        return _shape(shape[:4], _RECTANGLE + fill + _NO_LINE)
    if isinstance(shape, Dots):
        area, radius = _around(shape.spots, shape.radius), _emu(shape.radius)
        circle = f'<a:arcTo wR="{radius}" hR="{radius}" stAng="0" swAng="{_FULL_TURN}"/><a:close/>'
        # Each has a path of its own, since overlaps within one are left unfilled.
        paths = [_step("moveTo", (x + shape.radius, y), area) + circle for x, y in shape.spots]
        return _shape(area, _geometry(area, paths) + fill + _NO_LINE)
    area = _around(shape.spots, 0.5)
    path = "".join(_step("lnTo" if at else "moveTo", s, area) for at, s in enumerate(shape.spots))
    dashes = '<a:prstDash val="dash"/>' * shape.is_dashed
    line = f'<a:ln w="{_emu(shape.width)}">{fill}{dashes}<a:round/></a:ln>'
    return _shape(area, f"{_geometry(area, [path])}<a:noFill/>{line}")


def _around(spots: Sequence[Spot], margin: float) -> _Area:
    xs, ys = zip(*spots, strict=True)
    left, top = min(xs) - margin, min(ys) - margin
    return left, top, max(xs) + margin - left, max(ys) + margin - top


def _step(kind: str, spot: Spot, area: _Area) -> str:
    x, y = _emu(spot[0] - area[0]), _emu(spot[1] - area[1])
    return f'<a:{kind}><a:pt x="{x}" y="{y}"/></a:{kind}>'


def _geometry(area: _Area, paths: Sequence[str]) -> str:
    size = f'w="{_emu(area[2])}" h="{_emu(area[3])}"'
    listed = "".join(f"<a:path {size}>{path}</a:path>" for path in paths)
    return (
        '<a:custGeom><a:avLst/><a:gdLst/><a:ahLst/><a:cxnLst/><a:rect l="0" t="0" r="r" b="b"/>'
        f"<a:pathLst>{listed}</a:pathLst></a:custGeom>"
    )


def _text(text: Text, room: float) -> str:
    """Its box is as roomy as the drawing allows, since a word that does not fit is not shown."""
    before = {"start": 0.0, "middle": 0.5, "end": 1.0}[text.anchor]
    limits = (text.x / (before or 1e-9), (room - text.x) / (1 - before or 1e-9))
    width = max(1.0, min(1.3 * usual_width(text.text) + 12, *(x if x else room for x in limits)))
    bold = "<w:b/>" * text.is_bold
    content = (
        '<wps:txbx><w:txbxContent><w:p><w:pPr><w:spacing w:before="0" w:after="0"/>'
        f'<w:jc w:val="{_ALIGNMENTS[text.anchor]}"/></w:pPr><w:r><w:rPr>'
        f'<w:rFonts w:ascii="Arial" w:hAnsi="Arial" w:cs="Arial"/>{bold}<w:noProof/>'
        f'<w:color w:val="{ON_PAPER[text.ink][1:]}"/><w:sz w:val="{_HALF_POINTS}"/>'
        f'<w:szCs w:val="{_HALF_POINTS}"/></w:rPr><w:t>{escape(text.text)}</w:t></w:r></w:p>'
        '</w:txbxContent></wps:txbx><wps:bodyPr wrap="square" lIns="0" tIns="0" rIns="0" bIns="0" '
        'anchor="ctr"><a:noAutofit/></wps:bodyPr>'
    )
    area = text.x - before * width, text.y - LINE / 2, width, LINE
    return _shape(area, f"{_RECTANGLE}<a:noFill/>{_NO_LINE}", content)
