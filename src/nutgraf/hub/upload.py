"""Stages a model, proves that it loads without nutgraf, and uploads it."""

import json
import logging
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from huggingface_hub import HfApi, get_token
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.utils import httpx, validate_repo_id

from ..loading import ModelName, load_model
from ..models.card import EXAMPLES
from ..models.pipeline_summarization import SummarizationPipeline
from ..models.self_contained import SelfContainedModel, commit_folder

logger = logging.getLogger(__name__)

_WITHOUT_NUTGRAF = """
import json, sys
sys.modules["nutgraf"] = None
from transformers import pipeline
summarize = pipeline("summarization", model=sys.argv[1], trust_remote_code=True, device="cpu")
print(json.dumps(summarize(json.loads(sys.argv[2]))))
"""


def check_can_push(repo_id: str) -> None:
    validate_repo_id(repo_id)
    if not get_token():
        raise ValueError("there is no Hugging Face token: run `hf auth login`, or set HF_TOKEN")


def push(model: ModelName, repo_id: str, public: bool = False, dry_run: bool = False) -> list[str]:
    """Uploads a model in one commit, and returns the files' names. A new repository is private unless `public`.

    The files are saved afresh from the loaded model, so nothing else in its folder can go along.
    """
    (validate_repo_id if dry_run else check_can_push)(repo_id)
    loaded, _ = load_model(model)
    if not isinstance(loaded, SelfContainedModel):
        raise ValueError(f"only a nutgraf model can be pushed, and {model} is a {type(loaded).__name__}")
    with TemporaryDirectory() as scratch:
        folder = Path(scratch, "model")
        loaded.stage(folder, repo_id)
        _verify(loaded, folder)
        if not dry_run:
            with _explained(repo_id):
                api = HfApi()
                repo = api.create_repo(repo_id, private=not public, exist_ok=True)
                if repo.repo_id != repo_id:  # the card's snippet needs the owner's name
                    loaded.stage(folder, repo.repo_id)
                commit_folder(api, folder, repo.repo_id)
            logger.info("pushed to %s", repo)
        return sorted(file.name for file in folder.iterdir())


def _verify(model: SelfContainedModel, folder: Path) -> None:
    texts = list(EXAMPLES.values())
    done = subprocess.run(
        [sys.executable, "-P", "-c", _WITHOUT_NUTGRAF, folder, json.dumps(texts)],
        env=os.environ | {"HF_HUB_OFFLINE": "1", "HF_MODULES_CACHE": str(folder.with_name("modules"))},
        capture_output=True,
        text=True,
        errors="replace",
    )
    if done.returncode:
        raise ValueError(f"the model does not load without nutgraf: {done.stderr.strip().splitlines()[-1:]}")
    expected = SummarizationPipeline(model, model.tokenizer, device="cpu", dtype="auto")(texts)
    if json.loads(done.stdout.splitlines()[-1]) != expected:
        raise ValueError("the saved model writes other summaries than the loaded one, so it was not uploaded")


@contextmanager
def _explained(repo_id: str) -> Iterator[None]:
    try:
        yield
    except HfHubHTTPError as error:
        causes = {
            401: "the Hub refused the token: run `hf auth login` again",
            403: f"the token has no permission to write to {repo_id}",
        }
        status = error.response.status_code
        raise OSError(causes.get(status, f"the Hub answered {status}: {error.server_message or error}")) from error
    except httpx.TransportError as error:
        raise OSError(f"cannot reach the Hub: check the network connection ({error})") from error
