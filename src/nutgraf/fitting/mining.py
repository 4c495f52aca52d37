"""Mines a lexicon from a file of reviews with spaCy's parser."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from tqdm.auto import tqdm

from ..data.formats import FilePath
from ..data.pairs import read_texts
from ..data.staging import staged_file
from ..models.lexicon import Lexicon
from ..models.text import clean
from .double_propagation import double_propagation
from .seeds import default_seeds, read_seeds

if TYPE_CHECKING:
    from spacy.language import Language

DEFAULT_PARSER = "en_core_web_sm"


def load_parser(name: FilePath = DEFAULT_PARSER) -> "Language":
    download = f"python -m spacy download {name if str(name).isidentifier() else DEFAULT_PARSER}"
    try:
        import spacy
    except ImportError:
        raise ImportError(f"mining a lexicon needs spaCy and its parser: pip install spacy && {download}") from None
    try:
        parser = spacy.load(name, exclude=["ner", "lemmatizer"])
    except OSError:
        raise OSError(
            f"the parser {str(name)!r} is not installed and is not a folder; install it with: {download}"
        ) from None
    if not {"tagger", "parser"} <= set(parser.pipe_names):
        raise ValueError(f"{name} has no tagger or no dependency parser")
    # Our tokenizer keeps `Wi-Fi` and `user-friendly` whole, so the lexicon must too.
    infixes = [rule for rule in parser.Defaults.infixes or () if not re.search(rule, "user-friendly")]
    parser.tokenizer.infix_finditer = spacy.util.compile_infix_regex(infixes).finditer
    return parser


def mine_lexicon(texts: Sequence[str], seeds: set[str] | None = None, parser: FilePath = DEFAULT_PARSER) -> Lexicon:
    """The aspect and opinion words of English reviews. The seeds default to vaderSentiment's words."""
    distinct = dict.fromkeys(" ".join(clean(text).split()) for text in texts)
    docs = load_parser(parser).pipe(distinct, batch_size=64)
    return double_propagation(tqdm(docs, total=len(distinct), unit="text", disable=None), seeds or default_seeds())


def write_lexicon(
    inputs: Sequence[FilePath],
    output: FilePath,
    *,
    seeds: Sequence[FilePath] = (),
    parser: FilePath = DEFAULT_PARSER,
    text_column: str | None = None,
    encoding: str | None = None,
    overwrite: bool = False,
) -> Lexicon:
    """Mines the texts of the input files, and saves the lexicon as JSON that can be edited."""
    texts = [text for path in inputs for text in read_texts(path, text_column, encoding)]
    seed_words = read_seeds(seeds)
    with staged_file(output, overwrite, [*inputs, *seeds]) as staged:
        lexicon = mine_lexicon(texts, seed_words, parser)
        staged.write_text(lexicon.to_json(), encoding="utf-8")
    return lexicon
