"""The page that `check --html` writes: one file, with no script and nothing to fetch."""

import base64
import html
import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from viewer.cli.commands.check import text as check_text
from viewer.cli.commands.render.shot import TRANSPARENT, Shot
from viewer.cli.output import files as outputs
from viewer.cli.output import pictures, terminal
from viewer.cli.output.failures import CommandError
from viewer.model import RenderModel
from viewer.model.report import SEVERITIES
from viewer.resources.output import replacing

THUMBNAIL = 160  # CSS pixels

_HEAD = f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="generator" content="rigscope">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>rigscope check</title>
<style>
html {{ color-scheme: dark }}
body {{ max-width: 64rem; margin: 2rem auto; padding: 0 1rem; background: #1c1e22; color: #e3e5e8;
       font: 15px/1.45 system-ui, sans-serif; overflow-wrap: anywhere }}
article {{ display: flex; gap: 1rem; margin: .75rem 0; padding: .75rem; border-radius: 8px; background: #26292f }}
img, .blank {{ flex: none; width: {THUMBNAIL}px; height: {THUMBNAIL}px; border-radius: 6px; background: #3a3f48 }}
.blank {{ line-height: {THUMBNAIL}px; text-align: center }}
article > div {{ flex: 1; min-width: 0; overflow-x: auto }}
h1, h2, h3, p, ul {{ margin: 0 }}
h2 {{ display: inline; margin-right: .6rem; font-size: 1.15rem }}
h3 {{ margin-top: .7rem; font-size: inherit }}
ul, .advice {{ padding-left: 1.25rem }}
.advice:not(:empty)::before {{ content: "What to do: " }}
small, th, .blank, .advice, .info {{ color: #a3aab5 }}
.error {{ color: #ff8a80 }} .warning {{ color: #f2c15c }} .sound {{ color: #7fd69a }}
table {{ margin-top: .7rem; border-collapse: collapse; overflow-wrap: normal; font-variant-numeric: tabular-nums }}
th, td {{ padding: .2rem 1rem .2rem 0; border-top: 1px solid #3a3f48; text-align: left; vertical-align: top }}
@media (max-width: 40rem) {{ article {{ flex-direction: column }} .blank {{ display: none }} }}
</style>
<h1>rigscope check</h1>"""


def thumbnail(model: RenderModel) -> str | None:
    """A WebP picture in base 64, or None if it cannot be drawn: the findings stand without it."""
    from PIL import Image

    from viewer.animation import telling_time

    shot, clip = Shot(size=(2 * THUMBNAIL, 2 * THUMBNAIL), background=TRANSPARENT), model.default_clip
    try:
        pixels = pictures.draw(model, clip, telling_time(model, clip), shot)
    except CommandError:
        return None
    Image.fromarray(pixels).save(data := io.BytesIO(), "WEBP", quality=75)
    return base64.b64encode(data.getvalue()).decode()


def save(files: Sequence[dict[str, Any]], path: Path) -> None:
    articles = (line for file in sorted(files, key=_worst) for line in _article(file))
    page = "\n".join([_HEAD, _tag("p", check_text.summary(files)), *articles, "</html>\n"])
    with outputs.writing(path), replacing(path) as output:
        output.write(page.encode())


def _worst(file: dict[str, Any]) -> int:
    return min((SEVERITIES.index(finding["severity"]) for finding in check_text.faults(file)), default=len(SEVERITIES))


def _article(file: dict[str, Any]) -> Iterator[str]:
    yield "<article>"
    picture = file.get("thumbnail")
    yield f'<img alt="" src="data:image/webp;base64,{picture}">' if picture else _tag("p", "no picture", "blank")
    yield "<div>" + _tag("h2", check_text.title(file)) + _tag("small", file["format"] or "")
    if file["format"] and not check_text.faults(file):
        yield _tag("h3", "No faults", "sound")
    for finding in file["findings"]:
        yield _tag("h3", check_text.heading(finding), finding["severity"])
        yield "<ul>" + "".join(_tag("li", line) for line in check_text.places(finding)) + "</ul>"
        yield _tag("p", finding["advice"], "advice")
    if file.get("clips"):
        rows = [("th", check_text.CLIP_HEADINGS), *(("td", check_text.clip_cells(clip)) for clip in file["clips"])]
        yield "<table>"
        yield from ("<tr>" + "".join(_tag(tag, cell) for cell in cells) + "</tr>" for tag, cells in rows)
        yield "</table>"
    yield "</div></article>"


def _tag(name: str, text: str, style: str = "") -> str:
    """The only way by which a name reaches the page."""
    opening = f'{name} class="{style}"' if style else name
    return f"<{opening}>{html.escape(terminal.escape(text))}</{name}>"
