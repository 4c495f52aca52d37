import json
import os
import sys

import pytest
import spacy
from samples import write_jsonl
from spacy.tokens import Doc

from nutgraf.cli import main
from nutgraf.fitting.double_propagation import double_propagation
from nutgraf.fitting.mining import DEFAULT_PARSER, load_parser
from nutgraf.fitting.seeds import default_seeds, read_seeds
from nutgraf.models.lexicon import Lexicon

VOCAB = spacy.blank("en").vocab


def parse(sentence):
    """Each word is written word/tag/relation/head."""
    words, tags, relations, heads = map(list, zip(*(word.split("/") for word in sentence.split()), strict=True))
    return Doc(VOCAB, words=words, tags=tags, deps=relations, heads=list(map(int, heads)))


def modified(adjective, noun):
    return parse(f"{adjective}/JJ/amod/1 {noun}/NN/ROOT/1")


def predicated(noun, adjective):
    return parse(f"The/DT/det/1 {noun}/NN/nsubj/2 is/VBZ/ROOT/2 {adjective}/JJ/acomp/2")


def mine(docs, seeds, **options):
    lexicon = double_propagation(docs, set(seeds.split()), **options)
    return " ".join(sorted(lexicon.aspects)), " ".join(sorted(lexicon.opinions))


def test_r1_joins_compound_nouns():
    doc = parse("The/DT/det/2 Mac/NNP/compound/2 OS/NNP/nsubj/3 is/VBZ/ROOT/3 excellent/JJ/acomp/3")
    assert mine([doc], "excellent unused") == ("mac os", "excellent")


@pytest.mark.parametrize("seed", ["light", "sturdy"])
def test_r2_follows_a_chain_of_adjectives_both_ways(seed):
    doc = parse("It/PRP/nsubj/1 is/VBZ/ROOT/1 light/JJ/acomp/1 portable/JJ/conj/2 and/CC/cc/3 sturdy/JJ/conj/3")
    assert mine([doc], seed) == ("", "light portable sturdy")


def test_r3_links_subject_and_adjective():
    assert mine([predicated("speed", "incredible"), predicated("box", "square")], "incredible") == (
        "speed",
        "incredible",
    )


def test_r4_links_noun_and_modifier():
    assert mine([modified("great", "design")], "great") == ("design", "great")


def test_the_rules_run_to_a_fixed_point_in_any_order():
    docs = [modified("crisp", "sound"), predicated("screen", "crisp"), modified("great", "screen")]
    assert mine(docs, "great") == mine(docs[::-1], "great") == ("screen sound", "crisp great")


def test_a_word_needs_support_from_several_reviews():
    docs = [modified("great", "screen")] * 2 + [Doc.from_docs([modified("great", "uncle")] * 3)]
    assert mine(docs, "great", min_support=2) == ("screen", "great")


def test_drift_is_pruned():
    owned = parse("this/DT/det/2 great/JJ/amod/2 laptop/NN/ROOT/2")
    docs = [modified("great", "thing"), modified("great", "drive"), modified("external", "drive"), owned] * 2
    docs += [modified("great", "kitchen")] * 2 + [parse("kitchen/NN/ROOT/0")] * 30
    assert mine(docs, "great", min_support=2) == ("drive", "great")


def test_a_seed_that_is_mostly_grammar_is_dropped():
    docs = [parse("works/VBZ/ROOT/0 like/IN/prep/0 new/JJ/pobj/1"), modified("great", "screen")]
    assert mine(docs, "like great") == ("screen", "great")


@pytest.mark.parametrize(("as_noun", "expected"), [(3, ("case light", "great")), (1, ("case", "great light"))])
def test_a_word_in_both_lists_goes_by_the_majority(as_noun, expected):
    docs = [modified("great", "light")] * as_noun + [predicated("case", "light")] * 2
    assert mine(docs, "great light") == expected


def test_seed_lists(tmp_path):
    (tmp_path / "a.txt").write_text("\ufeff; a comment\r\n\r\nGood\r\n", encoding="utf-8")
    (tmp_path / "b.txt").write_text("bad\t-2.5\n")
    assert read_seeds([tmp_path / "a.txt", tmp_path / "b.txt"]) == {"good", "bad"}
    assert {"great", "poor"} < default_seeds()


def test_a_missing_parser_names_the_command_that_installs_it(monkeypatch):
    with pytest.raises(OSError, match="python -m spacy download en_core_web_none"):
        load_parser("en_core_web_none")
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(ImportError, match="pip install spacy && python -m spacy download en_core_web_sm"):
        load_parser()


def test_an_edited_lexicon_is_read_in_lower_case_and_a_newer_one_is_refused(tmp_path):
    path = tmp_path / "lexicon.json"
    path.write_text('{"aspects": ["Screen "], "opinions": []}', encoding="utf-8-sig")
    assert Lexicon.load(path) == Lexicon(frozenset({"screen"}))
    for content, cause in [
        ('{"format_version": 3}', "upgrade"),
        ('{"aspects": "a", "opinions": []}', "list"),
        ("{", "JSON"),
    ]:
        path.write_text(content)
        with pytest.raises(ValueError, match=cause):
            Lexicon.load(path)


@pytest.mark.skipif(
    not (os.environ.get("NUTGRAF_TEST_PARSER") or spacy.util.is_package(DEFAULT_PARSER)), reason="needs spaCy's parser"
)
def test_table_1_through_the_real_parser(tmp_path):
    texts = [
        "The Mac OS is excellent.",
        "It is light and portable.",
        "The speed is incredible.",
        "iPhone has great design.",
    ]
    write_jsonl(tmp_path / "in.jsonl", [{"text": text} for text in texts])
    (tmp_path / "seeds.txt").write_text("excellent\nlight\nincredible\ngreat\n")
    files = {"--input": "in.jsonl", "--seeds": "seeds.txt", "--output": "out.json"}
    parser = os.environ.get("NUTGRAF_TEST_PARSER", DEFAULT_PARSER)
    assert (
        main(["lexicon", "--parser", parser, *(f"{option}={tmp_path / name}" for option, name in files.items())]) == 0
    )
    saved = json.loads((tmp_path / "out.json").read_text())
    assert saved["aspects"] == ["design", "mac", "os", "speed"]
    assert saved["opinions"] == ["excellent", "great", "incredible", "light", "portable"]
