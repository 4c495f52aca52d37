"""The `report` command: reads a file, works out what its texts say, and writes the page."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..data.columns import checked_text, find_column
from ..data.formats import FilePath
from ..data.reading import Table
from ..data.staging import check_output_file, staged_file
from ..loading import ModelName
from ..models.explaining import copied_spans
from ..models.findings import no_findings
from ..models.marking import message_language
from ..summarizing import Summarizer
from .aspects import find_aspects
from .dates import periods_of, read_dates
from .digesting import digests
from .grouping import group_of
from .incidents import find_incidents
from .reading import Device, bundled_findings, sentiments_of
from .rendering import render
from .subjects import COMPLAINT, HEADLINE_SAMPLE, NO_VERDICT, PRAISE, VERDICTS, Subject, spread, typical
from .themes import find_themes

MAX_ROWS, MAX_TOTAL_CHARACTERS = 500_000, 200_000_000  # a browser holds them all in one string
_MOST_GROUPS, _GROUP_SAMPLE, _GROUP_WORDS = 30, 300, 35
_LEADING_SUBJECTS = 3


def write_report(
    path: FilePath,
    output: FilePath,
    model: ModelName | None = None,
    *,
    group_by: str | None = None,
    date_column: str | None = None,
    text_column: str | None = None,
    encoding: str | None = None,
    overwrite: bool = False,
    device: str | None = None,
    **generate: Any,
) -> None:
    """Writes one self-contained HTML page (docs/report.md). Further arguments go to the pipeline."""
    if Path(output).suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"{output}: a report's name must end in .html")
    summarizer = Summarizer(model, device, **generate)
    summarizer.generate["analyze"] = summarizer.pipeline.can_analyze
    if summarizer.assist():
        return
    with summarizer.leading():
        table = Table(path, encoding, [text_column, group_by, date_column])
        check_output_file(output, overwrite, [table.path])
        texts, rows, page = _read(table, text_column, group_by, date_column)
        languages = list(map(message_language, texts))
        if not {"en", "zh"}.intersection(languages):
            raise ValueError(f"{table.name} has no text in English or Chinese")
        language = max(("en", "zh"), key=languages.count)
        results = summarizer.results(texts)

    # Under a launcher, the main process does the rest alone.
    own_device, headlines = summarizer.processes.device, [result["summary_text"] for result in results]
    page |= {"name": Path(table.name).name, "language": language, "size": len(texts)}
    page |= {"uncounted": len(texts) - languages.count(language)}
    counted = [text if own == language else "" for text, own in zip(texts, languages, strict=True)]
    findings = _findings(counted, results, own_device)
    if language == "zh":
        subjects = find_themes(counted, headlines)
        page["incidents"] = _incidents(counted, headlines, findings)
    else:
        subjects = find_aspects([one["aspects"] for one in findings])
        for aspect in subjects:
            aspect.headlines = _typical_headlines(aspect, counted, summarizer)
    [paragraph] = digests([counted], device=own_device)
    page |= {"digest": paragraph, "subjects": subjects}
    if group_by is not None:
        page["groups"] = _groups(rows["group"], counted, subjects, own_device)
    marks = [_marks(*row) for row in zip(headlines, texts, languages, strict=True)]
    with staged_file(output, overwrite, [table.path]) as staged:
        staged.write_bytes(render(page, rows | {"text": texts, "headline": headlines, "marks": marks}))


def _read(
    table: Table, text_column: str | None, group_by: str | None, date_column: str | None
) -> tuple[list[str], dict[str, list[Any]], dict[str, Any]]:
    """The texts, the other columns that the page embeds, and what it says of them. No other column goes in."""
    column = find_column(table, "text", text_column)
    group = None if group_by is None else find_column(table, "group", group_by, "--group-by")
    dated = None if date_column is None else find_column(table, "date", date_column)
    texts, groups, cells, characters = [], [], [], 0
    for number, row in enumerate(table, 1):
        texts.append(checked_text(row, column, number))
        groups.append(group_of(row, group) if group else "")
        cells.append(row.get(dated) if dated else None)
        characters += len(texts[-1])
        if table.size > MAX_ROWS or characters > MAX_TOTAL_CHARACTERS:
            raise ValueError(
                f"a report holds {MAX_ROWS:,} rows and {MAX_TOTAL_CHARACTERS:,} characters: split the file"
            )
    rows: dict[str, list[Any]] = {"group": groups} if group else {}
    page: dict[str, Any] = {"group_column": group}
    if dated:
        dates = read_dates(cells, dated)
        page["unit"], page["periods"], rows["period"] = periods_of(dates)
        page["undated"], rows["date"] = dates.count(None), [day and day.isoformat() for day in dates]
    return texts, rows, page


def _findings(texts: Sequence[str], results: Sequence[dict[str, Any]], device: Device) -> list[dict[str, Any]]:
    """Each counted text's sentiment and aspects: from the headlines' pass, or failing that from the bundled model."""
    findings = [result if text else no_findings() for text, result in zip(texts, results, strict=True)]
    lacking = [row for row, text in enumerate(texts) if text and findings[row].get("sentiment") is None]
    for row, found in zip(lacking, bundled_findings([texts[row] for row in lacking], device), strict=True):
        findings[row] = found
    return findings


def _incidents(
    texts: Sequence[str], headlines: Sequence[str], findings: Sequence[dict[str, Any]]
) -> list[dict[str, Any]]:
    """Praise is no incident, however alike its words."""
    rows = [row for row, text in enumerate(texts) if text and findings[row]["sentiment"] != "positive"]
    incidents = []
    for members in find_incidents([texts[row] for row in rows], [headlines[row] for row in rows]):
        own = [rows[member] for member in members]
        headline = "".join(typical([headlines[row] for row in own[:HEADLINE_SAMPLE]], 1, True))
        incidents.append({"headline": headline, "rows": own})
    return incidents


def _typical_headlines(aspect: Subject, texts: Sequence[str], summarizer: Summarizer) -> list[tuple[str, int]]:
    """Up to two for praise and two for complaint, or failing those, two neutral ones. Each must say so by itself."""
    chosen: list[tuple[str, int]] = []
    for verdict in (PRAISE, COMPLAINT, NO_VERDICT):
        if verdict == NO_VERDICT and chosen:
            break
        sample = [texts[row] for row in spread(aspect.rows(verdict), HEADLINE_SAMPLE)]
        written = [one["summary_text"] for one in summarizer.pipeline(sample, focus=aspect.name, truncation=True)]
        sentiments = sentiments_of(written, summarizer.processes.device)
        agreeing = [headline for headline in written if VERDICTS.get(sentiments[headline] or "") == verdict]
        chosen += [(headline, verdict) for headline in typical(agreeing, 2, False)]
    return chosen


def _groups(
    names: Sequence[str], texts: Sequence[str], subjects: Sequence[Subject], device: Device
) -> list[dict[str, Any]]:
    """The largest groups, each with its digest and the subjects that it raises most."""
    members = defaultdict(list)
    for row, name in enumerate(names):
        members[name].append(row)

    def described(name: str, paragraph: str) -> dict[str, Any]:
        rows = members[name]
        counts = [Counter(one.verdicts[row] for row in rows if row in one.verdicts) for one in subjects]
        leading = sorted(enumerate(counts), key=lambda pair: -pair[1].total())[:_LEADING_SUBJECTS]
        return {"name": name, "size": len(rows), "digest": paragraph, "leading": [one for one in leading if one[1]]}

    largest = sorted(members, key=lambda name: -len(members[name]))[:_MOST_GROUPS]
    samples = ([texts[row] for row in spread(members[name], _GROUP_SAMPLE)] for name in largest)
    return list(map(described, largest, digests(samples, _GROUP_WORDS, device)))


def _marks(headline: str, text: str, language: str | None) -> list[int]:
    """Where each stretch of the text that the headline copied starts and ends."""
    bounds: list[int] = []
    for start, end in sorted(filter(None, copied_spans(headline, text, language == "zh"))):
        if bounds and not text[bounds[-1] : start].strip():
            bounds[-1] = end
        elif any(map(str.isalnum, text[start:end])):
            bounds += [start, end]
    return bounds
