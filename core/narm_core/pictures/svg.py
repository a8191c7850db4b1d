"""A drawing as SVG that both browsers and Qt can set."""

from collections.abc import Iterable
from html import escape

from narm_core.pictures.shapes import FONT_SIZE, ON_PAPER, Box, Dots, Drawing, Shape, Spot, Text

_BASELINE = 0.35 * FONT_SIZE


def svg_of(drawing: Drawing) -> str:
    width, height = round(drawing.width), round(drawing.height)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="Arial, Helvetica, sans-serif" '
        f'font-size="{FONT_SIZE}">{"".join(map(_element, drawing.shapes))}</svg>'
    )


def _element(shape: Shape) -> str:
    colour = ON_PAPER[shape.ink]
    if isinstance(shape, Text):
        weight = ' font-weight="bold"' * shape.is_bold
        return (
            f'<text x="{shape.x:.1f}" y="{shape.y + _BASELINE:.1f}" text-anchor="{shape.anchor}" '
            f'fill="{colour}"{weight}>{escape(shape.text)}</text>'
        )
    if isinstance(shape, Box):
        return (
            f'<rect x="{shape.x:.1f}" y="{shape.y:.1f}" width="{shape.width:.1f}" '
            f'height="{shape.height:.1f}" fill="{colour}"/>'
        )
    if isinstance(shape, Dots):
        dots = (f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{shape.radius}"/>' for x, y in shape.spots)
        return f'<g fill="{colour}">{"".join(dots)}</g>'
    dashes = ' stroke-dasharray="4 3"' * shape.is_dashed
    return (
        f'<polyline points="{_points(shape.spots)}" fill="none" stroke="{colour}" '
        f'stroke-width="{shape.width}" stroke-linejoin="round"{dashes}/>'
    )


def _points(spots: Iterable[Spot]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in spots)
