import logging
from pathlib import Path

import pytest
from samples import COMPLAINTS
from transformers import AutoModel, pipeline

import nutgraf
from nutgraf.checkpoints import BUNDLED

REVIEW = "The battery died after two days and support never answered. Terrible battery, do not buy this tablet."


@pytest.mark.parametrize("name", BUNDLED)
def test_a_bundled_model_is_small_and_whole(name):
    folder = Path(nutgraf.checkpoint(name))
    assert sum(file.stat().st_size for file in folder.iterdir()) <= 12e6
    assert {file.suffix for file in folder.iterdir()} == {".json", ".safetensors"}
    assert not any(AutoModel.from_pretrained(folder, output_loading_info=True)[1].values())


def test_an_unknown_name_lists_the_bundled_ones():
    with pytest.raises(ValueError, match="reviews-en, complaints-zh"):
        nutgraf.checkpoint("reviews")


def test_each_text_goes_to_the_model_of_its_language(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("transformers"), "propagate", True)
    texts = [COMPLAINTS[0].text, "Батарея быстро садится", REVIEW]
    chinese, russian, english = (result["summary_text"] for result in pipeline("summarization")(texts))
    assert "路灯" in chinese and russian == "" and {"battery", "terrible", "not"} & set(english.lower().split())
    assert not [record for record in caplog.records if record.levelno >= logging.WARNING]


@pytest.mark.parametrize("options", [{"do_sample": True}, {}])
def test_the_default_beams_do_not_limit_how_many_summaries_come_back(options):
    assert len(pipeline("summarization")(REVIEW, num_return_sequences=5, **options)) == 5


def test_a_translation_goes_by_its_own_language_and_not_the_originals():
    text = "(Translated by Google) Slow service.\n\n(Original)\nEl servicio es muy lento y la comida es muy mala."
    assert pipeline("summarization")(text) == [{"summary_text": "Slow service."}]


def test_a_named_model_reads_only_its_own_language():
    results = pipeline("summarization", model=nutgraf.checkpoint("reviews-en"))([COMPLAINTS[0].text, REVIEW])
    assert [bool(result["summary_text"]) for result in results] == [False, True]
