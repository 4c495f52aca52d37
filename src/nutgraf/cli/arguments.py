"""Every command's options."""

import json
from argparse import ArgumentParser, ArgumentTypeError
from importlib.metadata import version
from typing import Any, NoReturn

_TABLE = "CSV, TSV, Excel, JSON, JSON Lines, Parquet, text, a data set, or - for standard input"
_MODEL = "a bundled name, a folder or a Hub id"


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message}\n")


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _setting(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"{text!r} is not FIELD=VALUE")
    try:
        return name, json.loads(value.lower())
    except ValueError:
        return name, value


_SHARED: dict[str, dict[str, Any]] = {
    "--text-column": {"metavar": "NAME", "help": "default: found by its name, such as text or review"},
    "--summary-column": {"metavar": "NAME", "help": "default: found by its name, such as summary or title"},
    "--encoding": {"help": "of the input files (default: detected)"},
    "--overwrite": {"action": "store_true", "help": "replace an existing output"},
    "--device": {"help": "such as cpu or cuda (default: a GPU if there is one)"},
    "--plain": {"action": "store_const", "const": True, "help": "turn the guarantees off"},
    "--resume": {"action": "store_true", "help": "go on from where the same command was stopped"},
    "--num-beams": {"type": _count, "metavar": "N", "help": "1 is greedy (default: the model's own)"},
}
_REPEATED: dict[str, Any] = {"action": "extend", "nargs": "+"}


def parser() -> ArgumentParser:
    root = _Parser(prog="nutgraf", description="One-line summaries of reviews and complaints.")
    root.add_argument("--version", action="version", version=version("nutgraf"))
    commands = root.add_subparsers(dest="command", required=True)

    def command(name: str, purpose: str, shared: str) -> Any:
        sub = commands.add_parser(name, help=purpose, description=purpose)
        common = sub.add_argument_group("shared options")
        for option in shared.split():
            common.add_argument(option, **_SHARED[option])
        return sub.add_argument

    add = command(
        "summarize",
        "summarize texts, or a file of them",
        "--text-column --encoding --overwrite --device --num-beams --plain --resume",
    )
    add("texts", nargs="*", metavar="TEXT")
    add("--input", metavar="FILE", help=_TABLE)
    add("--output", metavar="FILE", help="every input row, plus generated_summary (default: print the summaries)")
    add("--model", help=f"{_MODEL} (default: the bundled model of each text's language)")
    add("--focus", metavar="WORD", help="only what each text says about this")
    add("--group-by", metavar="COLUMN", help="one paragraph for each of this column's values")

    add = command(
        "analyze",
        "add each row's headline, sentiment, aspects and confidence",
        "--text-column --encoding --overwrite --device --num-beams --plain --resume",
    )
    add("--input", required=True, metavar="FILE", help=_TABLE)
    add("--output", required=True, metavar="FILE", help="every input row, plus five columns")
    add("--model", help=f"{_MODEL} (default: the bundled model of each text's language)")

    add = command(
        "train", "train or fine-tune a model", "--text-column --summary-column --encoding --overwrite --device --resume"
    )
    add("--train", dest="train_files", required=True, metavar="FILE", help="texts and their summaries", **_REPEATED)
    add("--output", required=True, metavar="DIR")
    add("--validation", metavar="FILE", help="default: 5%% of the rows, at most 1,000")
    add("--architecture", help="seq2seq, pgnet, std, htd (default), rhtd or topic-graph")
    add("--from", dest="from_model", metavar="MODEL", help=f"fine-tune this: {_MODEL}")
    add("--lexicon", metavar="FILE", help="aspect and opinion words, as `nutgraf lexicon` writes them")
    add("--vectors", metavar="FILE", help="GloVe or word2vec vectors")
    add("--encoder", metavar="NAME", help="the topic graph's BERT-like encoder (default: by the data's language)")
    add("--recipe", default="default", help="default, or paper for the published settings")
    add("--set", dest="settings", type=_setting, default=[], metavar="FIELD=VALUE", help="any setting", **_REPEATED)
    add("--max-minutes", type=float, metavar="M", help="for the whole command")
    add("--max-steps", type=_count, metavar="N")
    add("--save-steps", type=_count, metavar="N", help="default: every two minutes")
    add("--seed", type=int, default=0)
    add("--log-with", default=[], metavar="TRACKER", help="one of Accelerate's, such as tensorboard", **_REPEATED)
    add("--push-to", metavar="REPO_ID", help="upload the finished model, as `nutgraf push` does")

    add = command(
        "lexicon", "mine aspect and opinion words by Double Propagation", "--text-column --encoding --overwrite"
    )
    add("--input", dest="inputs", required=True, metavar="FILE", help="English reviews", **_REPEATED)
    add("--output", required=True, metavar="FILE")
    add(
        "--seeds", default=[], metavar="FILE", help="opinion words, one a line (default: vaderSentiment's)", **_REPEATED
    )
    add("--parser", default="en_core_web_sm", metavar="NAME_OR_DIR", help="a spaCy pipeline (default: %(default)s)")

    add = command(
        "evaluate",
        "score models on a test file",
        "--text-column --summary-column --encoding --device --num-beams --plain",
    )
    add("--test", required=True, metavar="FILE")
    add("--model", dest="models", default=[], help=f"{_MODEL}, or lead, oracle, textrank or pacsum", **_REPEATED)
    add("--json", dest="as_json", action="store_true", help="print JSON instead of a table")

    add = command(
        "report", "build one HTML page on a file of texts", "--text-column --encoding --overwrite --device --num-beams"
    )
    add("--input", required=True, metavar="FILE", help=_TABLE)
    add("--output", required=True, metavar="FILE", help="such as report.html")
    add("--model", help=f"{_MODEL} (default: the bundled model of each text's language)")
    add("--group-by", metavar="COLUMN", help="compare this column's values, such as products or districts")
    add("--date-column", metavar="COLUMN", help="show the trend over this column's dates")

    add = command("push", "upload a model to the Hugging Face Hub", "")
    add("model", metavar="MODEL", help=_MODEL)
    add("repo_id", metavar="REPO_ID")
    add("--public", action="store_true", help="make a new repository public (default: private)")
    add("--dry-run", action="store_true", help="check the model and list the files, but upload nothing")
    return root
