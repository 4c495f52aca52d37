"""A run's output folder: the unfinished run inside it, and the model that finally replaces that."""

import hashlib
import json
import pickle
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError

from ..data.formats import FilePath
from ..data.staging import publish, work_folder
from ..models.card import CARD_FILE, is_hand_written
from ..models.modeling_copying import CopyingModel
from ..models.tokenization_topic_graph import TopicGraphTokenizer
from ..models.tokenization_typed_decoder import TypedDecoderTokenizer

UNFINISHED, LOGS, RECORD_FILE = "unfinished", "logs", "training.json"
_STATE_FILE, _JOB_FILE = "state.pt", "job.json"
_LAST_FILES = ("config.json", RECORD_FILE)  # a folder opens only with the first, and is finished only with the second
_FAMILY_FILES = [*TypedDecoderTokenizer.vocab_files_names.values(), *TopicGraphTokenizer.vocab_files_names.values()]


def fingerprint(choices: Mapping[str, Any]) -> dict[str, str]:
    """Digests, which tell what differs between two runs without recording a path or a text."""
    return {
        name: hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:16]
        for name, value in choices.items()
    }


class Output:
    def __init__(self, path: FilePath, overwrite: bool, resume: bool) -> None:
        self.path, self.overwrite, self.resume = Path(path), overwrite, resume
        self.work = self.path / UNFINISHED

    @contextmanager
    def held(self) -> Iterator[None]:
        """Refuses to replace anything unasked, and leaves nothing behind unless there is a state to resume from."""
        if self.path.exists() and not self.path.is_dir():
            raise ValueError(f"the output {self.path} is a file, not a folder")
        if not (self.overwrite or self.resume) and (self.work / _STATE_FILE).exists():
            raise ValueError(f"{self.path} holds an unfinished run: pass --resume to go on, or --overwrite")
        if self.work.exists() and not {_JOB_FILE, "lock"} & _names(self.work) and _names(self.work):
            raise ValueError(f"{self.work} is in the way: choose another output")
        if not self.resume:
            self._check_empty()
        with work_folder(self.work):
            try:
                yield
            finally:
                if not (self.work / _STATE_FILE).exists():
                    self._clear()

    def _check_empty(self) -> None:
        if not self.overwrite and self.path.exists() and _names(self.path) - {UNFINISHED, LOGS}:
            raise ValueError(f"{self.path} is not empty: pass --overwrite to replace the model in it")

    def begin(self, job: dict[str, str]) -> tuple[dict[str, Any] | None, dict[str, Any] | None]:
        """What there is to resume of this job: its record if it has finished, or else its saved state."""
        record, earlier = (_read_json(path) for path in (self.path / RECORD_FILE, self.work / _JOB_FILE))
        has_state = (self.work / _STATE_FILE).exists()
        if self.resume and record.get("job") == job and (earlier == job or not has_state):
            self._clear()
            return record, None
        if self.resume and earlier == job:
            return None, self._state() if has_state else None
        if self.resume and has_state:
            changed = ", ".join(name for name in job if job[name] != earlier.get(name))
            raise ValueError(f"the unfinished run in {self.path} had another {changed}: repeat its command exactly")
        self._check_empty()
        self._clear()
        (self.work / _JOB_FILE).write_text(json.dumps(job))
        return None, None

    def _state(self) -> dict[str, Any]:
        try:
            return torch.load(self.work / _STATE_FILE, map_location="cpu", weights_only=True)
        except (RuntimeError, EOFError, OSError, pickle.UnpicklingError):
            raise ValueError(f"{self.work / _STATE_FILE} is damaged: start again with --overwrite") from None

    def save(self, state: dict[str, Any], model: CopyingModel) -> None:
        """The state alone is enough to resume. The model beside it opens like any other."""
        buffer = BytesIO()
        torch.save(state, buffer)  # writing a file itself, torch would hide the cause of a failure
        with self._staged(model) as staged:
            (staged / _STATE_FILE).write_bytes(buffer.getbuffer())
            _move_files(staged, self.work)

    def finish(self, model: CopyingModel, record: dict[str, Any]) -> None:
        """Other files stay, and so does a card that someone has edited."""
        with self._staged(model) as staged:
            (staged / RECORD_FILE).write_text(json.dumps(record, indent=1) + "\n")
            if is_hand_written(self.path / CARD_FILE):
                (staged / CARD_FILE).unlink()
            for name in (*reversed(_LAST_FILES), *_FAMILY_FILES):
                (self.path / name).unlink(missing_ok=True)
            _move_files(staged, self.path)
        self._clear()

    @contextmanager
    def _staged(self, model: CopyingModel) -> Iterator[Path]:
        staged = self.work / "staged"
        shutil.rmtree(staged, ignore_errors=True)
        try:
            model.save_pretrained(staged)
            yield staged
        except (OSError, SafetensorError) as error:
            raise OSError(f"cannot save in {self.path}: {getattr(error, 'strerror', None) or error}") from error
        finally:
            shutil.rmtree(staged, ignore_errors=True)

    def _clear(self) -> None:
        (self.work / _STATE_FILE).unlink(missing_ok=True)
        shutil.rmtree(self.work / "staged", ignore_errors=True)
        for name in _names(self.work) - {"lock"}:
            (self.work / name).unlink()


def _names(folder: Path) -> set[str]:
    return {path.name for path in folder.iterdir()}


def _read_json(path: Path) -> dict[str, Any]:
    try:
        return json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return {}


def _move_files(source: Path, target: Path) -> None:
    names = _names(source)
    for name in [*sorted(names - set(_LAST_FILES)), *(name for name in _LAST_FILES if name in names)]:
        publish(source / name, target / name)
