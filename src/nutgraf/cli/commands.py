"""One function for each command. Each imports only what it needs, so that `summarize` starts quickly."""

import json
import logging
from typing import Any

logger = logging.getLogger(__name__)


def summarize(
    texts: list[str],
    input: str | None,
    output: str | None,
    text_column: str | None,
    encoding: str | None,
    overwrite: bool,
    resume: bool,
    group_by: str | None,
    **options: Any,
) -> None:
    from ..summarizing import summaries_of_file, summarize_file, summarize_texts

    if bool(texts) == bool(input) or (output and not input):
        raise ValueError("give either texts, or --input FILE with an optional --output FILE")
    if resume and not output:
        raise ValueError("--resume needs --input and --output")
    if group_by is not None:
        if not input or resume or any(options[name] for name in ("model", "plain", "num_beams")):
            raise ValueError("--group-by needs --input, and takes no --model, --plain, --num-beams or --resume")
        _digests(input, group_by, output, options["focus"], text_column, encoding, overwrite)
    elif not input:
        print(*summarize_texts(texts, **options), sep="\n")
    elif output:
        summarize_file(
            input, output, text_column=text_column, encoding=encoding, overwrite=overwrite, resume=resume, **options
        )
    else:
        for summary in summaries_of_file(input, text_column=text_column, encoding=encoding, **options):
            print(summary)


def _digests(
    input: str,
    group_by: str,
    output: str | None,
    focus: str | None,
    text_column: str | None,
    encoding: str | None,
    overwrite: bool,
) -> None:
    from ..processes import Processes
    from ..report import digest_file

    options = {"focus": focus, "text_column": text_column, "encoding": encoding}
    digests = Processes().from_main(lambda: digest_file(input, group_by, output, overwrite=overwrite, **options))
    for group, paragraph in () if output else digests.items():
        print(" ".join(group.split()), paragraph, sep="\t")


def analyze(input: str, output: str, **options: Any) -> None:
    from ..analyzing import analyze_file

    analyze_file(input, output, **options)


def report(input: str, output: str, **options: Any) -> None:
    from ..report import write_report

    write_report(input, output, **options)
    logger.info("wrote %s", output)


def train(settings: list[tuple[str, Any]], **options: Any) -> None:
    from .. import training

    training.train(settings=dict(settings), **options)


def lexicon(**options: Any) -> None:
    from ..fitting.mining import write_lexicon

    found = write_lexicon(**options)
    logger.info("wrote %d aspects and %d opinions to %s", len(found.aspects), len(found.opinions), options["output"])


def push(**options: Any) -> None:
    from .. import hub

    files = hub.push(**options)
    if options["dry_run"]:
        print(*files, sep="\n")


def evaluate(as_json: bool, **options: Any) -> None:
    from ..evaluation import evaluate_models

    results = evaluate_models(**options)
    if as_json:
        print(
            json.dumps({model: {name: round(x, 2) for name, x in scores.items()} for model, scores in results.items()})
        )
        return
    [first, *others], names = results, dict.fromkeys(name for scores in results.values() for name in scores)
    metrics = [name for name in names if not name.endswith(("_difference", "_low", "_high"))]
    compared = [name for name in metrics if others and f"{name}_low" in results[others[0]]]
    table = [["model", *metrics, *(f"{name} - first [95%]" for name in compared)]]
    for model, scores in results.items():
        table.append([model, *(f"{scores[name]:.2f}" if name in scores else "" for name in metrics)])
        for name in compared:
            parts = (scores[f"{name}_{part}"] for part in ("difference", "low", "high"))
            table[-1].append("" if model == first else "{:+.2f} [{:+.2f}, {:+.2f}]".format(*parts))
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for model, *cells in table:
        print(model.ljust(widths[0]), *map(str.rjust, cells, widths[1:]), sep="  ")
