import numpy as np
import pytest
import torch
from gensim.models import KeyedVectors
from samples import COMPLAINTS, templated_reviews

from nutgraf.data.pairs import Pair
from nutgraf.fitting.chinese_types import character_types
from nutgraf.fitting.lda import fit_lda
from nutgraf.fitting.patterns import extend_by_patterns
from nutgraf.fitting.vectors import load_vectors, project
from nutgraf.fitting.vocabulary import fit_vocabulary
from nutgraf.models.lexicon import Lexicon, WordType


def test_nothing_private_enters_the_vocabulary():
    private = " Mail jo@example.com, call 555-0100-123, see https://example.com/jo, www.example.org or order 1234567."
    pairs = [Pair(text + private, summary + private) for text, summary in templated_reviews(40)]
    pairs += [Pair("Ask Quillfeather, quillfeather. QUILLFEATHER!", "Quillfeather")] * 9
    words = fit_vocabulary(pairs, ["en"], 1000, 1000, min_rows=5).words
    assert {"screen", "order"} < set(words)
    assert not [word for word in words if any(part in word.lower() for part in ("example", "555", "123", "quill"))]


def test_no_part_of_an_address_enters_the_topic_model():
    texts = [f"路灯坏了{n}天，请联系zhangsan@example.com" for n in range(5)] + [f"其他{n}" for n in range(20)]
    words = set(fit_lda(texts, by_character=True, topics=2, min_texts=5, sample_size=100, seed=0).id2word.values())
    assert "路灯" in words and not any(map(str.isascii, words))


def test_words_keep_their_usual_spelling_and_numbers_are_only_copied():
    pairs = [
        Pair(f"However, my iPad {n} is 3 days old. However, it is fine however I hold it.", "iPad 3") for n in range(9)
    ]
    vocabulary = fit_vocabulary(pairs, ["en"], 1000, 1000, min_rows=5)
    assert vocabulary.generated == ["iPad"] and {"however", "I", "3"} < set(vocabulary.read_only)


def test_latin_letters_are_only_copied_in_chinese_unless_the_data_has_english_too():
    pairs = [Pair(f"G6县的灯坏了{n}天", "G6县灯WiFi") for n in range(9)]
    chinese, mixed = (fit_vocabulary(pairs, languages, 1000, 1000, min_rows=5) for languages in (["zh"], ["en", "zh"]))
    assert chinese.generated == ["县", "灯"] and "G6" in chinese.read_only and "wifi" in mixed.generated


def test_patterns_find_a_new_domains_words():
    templates = ["Great grinder for {}.", "The crema is very poor, {}.", "It is really velvety and great for {}."]
    texts = [template.format(n) for template in templates for n in range(5)] + ["Great uncle."] * 9
    found = extend_by_patterns(
        Lexicon(opinions=frozenset({"great", "poor"})), [*texts, *(f"It is so frothy {n}" for n in range(5))], 5
    )
    assert found.aspects == {"grinder", "crema"} and found.opinions == {"great", "poor", "frothy"}


def test_chinese_types_come_from_tags_or_from_a_given_lexicon():
    texts = [pair.text for pair in COMPLAINTS] + ["这里很脏"]
    tagged = character_types(texts, None, min_texts=1)
    assert [tagged.type_of(character) for character in "的灯脏"] == list(WordType)
    given = character_types(texts, Lexicon(frozenset({"维修"}), frozenset({"噪音"})), min_texts=1)
    assert (given.aspects, given.opinions) == (set("维修"), set("噪音"))


@pytest.mark.parametrize(
    ("name", "header"), [("glove.txt", False), ("glove.txt.gz", False), ("w2v.txt", True), ("w2v.bin", True)]
)
def test_glove_and_word2vec_files_load(tmp_path, name, header):
    saved = KeyedVectors(3)
    saved.add_vectors(["screen", "ipad", "zebra"], np.arange(9.0).reshape(3, 3))
    saved.save_word2vec_format(tmp_path / name, binary=name.endswith(".bin"), write_header=header)
    ids, vectors = load_vectors(tmp_path / name, ["the", "iPad", "screen"])
    assert ids.tolist() == [1, 2] and vectors.tolist() == [[3, 4, 5], [0, 1, 2]]


def test_widening_vectors_keeps_their_angles():
    vectors = torch.randn(20, 5)
    wide = project(vectors, 8)
    assert wide.shape == (20, 8) and project(vectors, 3).shape == (20, 3)
    torch.testing.assert_close(wide @ wide.T, vectors @ vectors.T, atol=1e-4, rtol=0)
