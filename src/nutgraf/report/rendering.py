"""Turns a report's figures and rows into one HTML file that can reach nothing outside itself."""

import gzip
import json
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader

from .subjects import COMPLAINT, NO_VERDICT, PRAISE

_PAGE = files(__package__) / "page"


def render(page: dict[str, Any], rows: dict[str, list[Any]]) -> bytes:
    """`rows` has a list for each column. Users' text reaches the page only escaped, or through `textContent`."""
    from plotly.offline import get_plotlyjs

    labels = json.loads((_PAGE / "labels.json").read_bytes())[page["language"]]
    subjects = [
        {"name": one.name, "rows": {verdict: _gaps(one.rows(verdict)) for verdict in (PRAISE, NO_VERDICT, COMPLAINT)}}
        for one in page["subjects"]
    ]
    data = {name: page.get(name) for name in ("language", "periods", "incidents")}
    script, charts = (_PAGE / "report.js").read_text(encoding="utf-8"), get_plotlyjs()
    environment = Environment(loader=PackageLoader(__package__, "page"), autoescape=True, trim_blocks=True)
    environment.filters["count"] = "{:,}".format
    html = environment.get_template("report.html").render(
        **page,
        labels=labels,
        script=script,
        script_hashes=[b64encode(sha256(code.encode()).digest()).decode() for code in (script, charts)],
        packed_charts=_packed(charts),
        packed_data=_packed(
            json.dumps(
                data | {"labels": labels, "subjects": subjects, "rows": rows}, ensure_ascii=False, separators=(",", ":")
            )
        ),
    )
    return html.encode(errors="replace")


def _gaps(rows: list[int]) -> list[int]:
    """Each row number less the one before, which compresses to a third."""
    return [row - before for before, row in zip([0, *rows], rows, strict=False)]


def _packed(text: str) -> str:
    """Half an emoji goes out as its JSON escape."""
    return b64encode(gzip.compress(text.encode(errors="backslashreplace"), mtime=0)).decode()
