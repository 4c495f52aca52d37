import json
import os
import re
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from huggingface_hub import ModelCard, constants
from samples import COMPLAINTS, REVIEWS, TINY_TYPED, memorise, summarize, templated_reviews, write_jsonl
from stand_in_hub import Hub

from nutgraf.cli import main
from nutgraf.hub import upload
from nutgraf.training import train

# Loads by id in every way, saves again, loads that, and runs the card's snippet.
A_COLLEAGUE = """
import json, sys
sys.modules["nutgraf"] = None
from transformers import AutoModel, AutoModelForSeq2SeqLM, AutoTokenizer, pipeline
repo, folder, texts, snippet = json.loads(sys.argv[1])
exec(snippet)
results = []
for name in (repo, folder):
    results.append([one["summary_text"] for one in pipeline("summarization", name, trust_remote_code=True)(texts)])
    tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=True)
    for auto in (AutoModel, AutoModelForSeq2SeqLM):
        model = auto.from_pretrained(name, trust_remote_code=True)
        ids = model.generate(**tokenizer(texts, padding=True, return_tensors="pt"))
        results.append(tokenizer.batch_decode(ids, skip_special_tokens=True))
    model.save_pretrained(folder)
print(json.dumps(results))
"""


@pytest.fixture(autouse=True)
def hub(monkeypatch, tmp_path):
    with Hub() as hub:
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setattr(constants, "ENDPOINT", hub.url)
        monkeypatch.setattr(constants, "HF_TOKEN_PATH", str(tmp_path / "token"))
        for name in [name for name in os.environ if name.startswith("HF_")]:
            monkeypatch.delenv(name)
        settings = {"HF_ENDPOINT": hub.url, "HF_TOKEN": "writer", "HF_HOME": tmp_path / "home", "NO_PROXY": "127.0.0.1"}
        for name, value in settings.items():
            monkeypatch.setenv(name, str(value))
        yield hub
        hub.shutdown()


@pytest.fixture
def unverified(monkeypatch):
    """Skips the clean process, which takes seconds."""
    monkeypatch.setattr(upload, "_verify", lambda *arguments: None)


@pytest.mark.parametrize(("architecture", "pairs"), [("htd", REVIEWS), ("topic-graph", COMPLAINTS)])
def test_a_pushed_model_loads_by_its_id_without_nutgraf(hub, tiny, tmp_path, architecture, pairs):
    model, tokenizer = memorise(*tiny(architecture, pairs=pairs, grounded=True), pairs)
    model.save_pretrained(tmp_path / "model")
    for private in ("optimizer.pt", "train.jsonl", "training.json"):
        (tmp_path / "model" / private).write_text("private")
    assert main(["push", str(tmp_path / "model"), "me/model"]) == 0
    files = hub.files["me/model"]
    assert hub.is_private == {"me/model": True} and hub.commits == 1 and b"private" not in files.values()
    assert not any(str(tmp_path).encode() in content for content in files.values())

    texts = [pair.text for pair in pairs]
    snippet = re.search(r"```python\n(.*?)```", files["README.md"].decode(), re.DOTALL)[1]
    job = json.dumps(["me/model", str(tmp_path / "again"), texts, snippet])
    done = subprocess.run([sys.executable, "-c", A_COLLEAGUE, job], capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    from_card, results = done.stdout.splitlines()
    assert "summary_text" in from_card and json.loads(results) == [summarize(model, tokenizer, texts)] * 6


def test_the_script_lists_a_bundled_models_files_and_uploads_nothing(hub):
    command = [sys.executable, Path(__file__).parents[2] / "hub_upload.py", "reviews-en", "me/model", "--dry-run"]
    listed = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert {"README.md", "model.safetensors", "vocab.json", "search.py"} < set(listed) and not hub.is_private


def test_a_bundled_model_goes_public_only_when_asked_and_with_its_results(hub, unverified):
    assert main(["push", "complaints-zh", "model", "--public"]) == 0
    card = ModelCard(hub.files["me/model"]["README.md"].decode())
    assert hub.is_private == {"me/model": False} and "states no licence" in card.text and '"me/model"' in card.text
    assert card.data.language == ["zh"] and "rouge1" in [one.metric_type for one in card.data.eval_results]


def test_push_to_hub_sends_the_tokenizer_too(hub, tiny):
    tiny("htd")[0].push_to_hub("me/model")
    assert hub.is_private["me/model"] and hub.commits == 1 and {"vocab.json", "README.md"} < set(hub.files["me/model"])


def test_training_can_push(hub, tmp_path, unverified):
    file = write_jsonl(tmp_path / "reviews.jsonl", templated_reviews(30))
    train(file, tmp_path / "model", max_steps=2, settings=TINY_TYPED, push_to="me/model", log_with=["tensorboard"])
    files = hub.files["me/model"]
    assert b"rows of reviews.jsonl" in files["README.md"] and not any("/" in name or "train" in name for name in files)


@pytest.mark.parametrize(
    ("token", "cause"),
    [("", "no Hugging Face token"), ("expired", "refused the token"), ("read-only", "no permission"), ("x", "reach")],
)
def test_each_obstacle_gets_a_plain_message(hub, monkeypatch, capsys, unverified, token, cause):
    monkeypatch.setenv("HF_TOKEN", token)
    if cause == "reach":
        hub.shutdown()
        hub.server_close()
    assert main(["push", "complaints-zh", "me/model"]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert cause in line and not hub.commits


def test_a_data_set_is_read_by_its_id(hub):
    hub.files["me/reviews"]["train.jsonl"] = b"\n".join(json.dumps(pair._asdict()).encode() for pair in REVIEWS)
    command = [sys.executable, "-m", "nutgraf", "summarize", "--input", "me/reviews"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert len(done.stdout.splitlines()) == len(REVIEWS), done.stderr
