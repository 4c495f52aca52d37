import json
from pathlib import Path

import datasets
import evaluate
import pytest
import torch
from huggingface_hub import ModelCard
from safetensors.torch import load_file, save_file
from samples import REVIEWS, TINY_TYPED, summarize, templated_reviews, write_jsonl
from transformers import AutoModel, AutoTokenizer, pipeline

import nutgraf
from nutgraf.evaluation import SummaryMetric
from nutgraf.models.versioning import FORMAT_VERSION
from nutgraf.training import train

RELEASED = Path(__file__).parents[1] / "checkpoints"


@pytest.mark.parametrize("name", ["1-typed-decoder", "1-topic-graph"])
def test_a_checkpoint_of_each_released_format_opens_whole(name):
    """These folders are never saved again: a new format gets new ones."""
    model, report = AutoModel.from_pretrained(RELEASED / name, output_loading_info=True)
    expected = json.loads((RELEASED / name / "summaries.json").read_bytes())
    assert not any(report.values())
    assert summarize(model, AutoTokenizer.from_pretrained(RELEASED / name), expected, plain=True) == list(
        expected.values()
    )


@pytest.mark.parametrize("name", ["1-typed-decoder", "1-topic-graph"])
def test_a_migrated_checkpoint_is_saved_in_the_present_format_and_can_learn_the_analysis(name, tmp_path):
    model, texts = AutoModel.from_pretrained(RELEASED / name), [pair.text for pair in REVIEWS]
    old = load_file(RELEASED / name / "model.safetensors")
    assert torch.equal(model.sentiment.weight, old["style.judge.weight"]) and model.name_or_path == str(RELEASED / name)
    model.save_pretrained(tmp_path / "saved")
    saved = AutoModel.from_pretrained(tmp_path / "saved")
    assert json.loads((tmp_path / "saved/config.json").read_bytes())["format_version"] == FORMAT_VERSION
    assert summarize(saved, saved.tokenizer, texts) == summarize(model, model.tokenizer, texts)
    with pytest.raises(ValueError, match="has not learnt sentiment"):
        pipeline("summarization", model=str(RELEASED / name))(texts, analyze=True)

    train(write_jsonl(tmp_path / "a.jsonl", REVIEWS), tmp_path / "tuned", from_model=RELEASED / name, max_steps=2)
    assert pipeline("summarization", model=str(tmp_path / "tuned"))(texts[0], analyze=True)[0]["sentiment"]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [(lambda w: w.pop("bridge.bias"), "lacks bridge.bias"), (lambda w: w["bridge.bias"].fill_(torch.nan), "finite")],
)
def test_damaged_weights_never_run(tiny, tmp_path, damage, cause):
    tiny("htd")[0].save_pretrained(tmp_path)
    weights = {name: tensor.clone() for name, tensor in load_file(tmp_path / "model.safetensors").items()}
    damage(weights)
    save_file(weights, tmp_path / "model.safetensors")
    with pytest.raises(ValueError, match=cause):
        AutoModel.from_pretrained(tmp_path)


def test_a_card_gives_results_only_for_the_weights_that_had_them(tmp_path):
    train(
        write_jsonl(tmp_path / "a.jsonl", templated_reviews(30)), tmp_path / "model", max_steps=2, settings=TINY_TYPED
    )
    card, model = ModelCard.load(tmp_path / "model/README.md"), AutoModel.from_pretrained(tmp_path / "model")
    assert (card.data.language, card.data.license, card.data.pipeline_tag) == (["en"], "apache-2.0", "summarization")
    assert card.data.eval_results and "`batch_size=16`" in card.text and str(tmp_path) not in card.content
    model.bridge.weight.data += 1
    model.save_pretrained(tmp_path / "model")
    assert not ModelCard.load(tmp_path / "model/README.md").data.eval_results


def test_an_edited_card_is_kept(tiny, tmp_path):
    model, card = tiny("htd")[0], tmp_path / "README.md"
    model.save_pretrained(tmp_path)
    card.write_text(card.read_text().replace("apache-2.0", "cc-by-nc-4.0").replace("## Limits", "## Our limits"))
    model.save_pretrained(tmp_path)
    model = AutoModel.from_pretrained(tmp_path)
    model.stage(tmp_path / "staged", "me/model")
    model.save_pretrained(tmp_path / "derived")
    assert "## Our limits" in card.read_text()
    assert (tmp_path / "staged/README.md").read_text() == card.read_text().replace('"."', '"me/model"')
    assert ModelCard.load(tmp_path / "derived/README.md").data.license == "cc-by-nc-4.0"


def test_the_evaluator_runs_on_our_models():
    data = datasets.Dataset.from_list([pair._asdict() for pair in REVIEWS])
    scores = evaluate.evaluator("summarization").compute(
        nutgraf.checkpoint("reviews-en"), data, metric=SummaryMetric(), input_column="text", label_column="summary"
    )
    assert scores["rouge1"] > 10 and scores["empty"] == 0
