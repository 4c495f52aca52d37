"""Makes every saved folder whole: weights, tokenizer, code and card."""

from contextlib import suppress
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from huggingface_hub import CommitInfo, CommitOperationAdd, HfApi
from transformers import GenerationConfig, PreTrainedModel
from transformers.dynamic_module_utils import custom_object_save
from transformers.utils import GENERATION_CONFIG_NAME, cached_file

from .card import CARD_FILE, card_of, is_hand_written, licence_of
from .migration import migrated_weights

# Saving copies the files that a model's file imports, and the pipeline must be among them.
from .pipeline_summarization import SummarizationPipeline  # noqa: F401

_WHERE_TO_LOOK = ("cache_dir", "force_download", "local_files_only", "token", "revision", "subfolder")


class SelfContainedModel(PreTrainedModel):
    """The weights mean nothing without their vocabulary, so a model keeps its tokenizer and saves it too."""

    tokenizer_class: Any
    tokenizer: Any = None
    edited_card: str | None = None

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        """Refuses a damaged checkpoint, where transformers would fill in random weights."""
        name, wants_report = pretrained_model_name_or_path, kwargs.pop("output_loading_info", False)
        where = {key: kwargs[key] for key in _WHERE_TO_LOOK if kwargs.get(key) is not None}
        tokenizer = None
        with suppress(OSError):  # the weights may have been saved by themselves
            tokenizer = name and cls.tokenizer_class.from_pretrained(name, **where)
        saved = cls.config_class.get_config_dict(name, **where)[0] if name else {}
        if saved.get("format_version") == 1:
            model, report = cls._from_format_1(name, saved, tokenizer, where, *args, **kwargs)
        else:
            model, report = super().from_pretrained(name, *args, output_loading_info=True, **kwargs)
        model.tokenizer = tokenizer
        if report["missing_keys"]:
            raise ValueError(
                f"{name} is incomplete, or does not fit its config: it lacks {min(report['missing_keys'])}"
            )
        if not all(weights.is_meta or weights.sum().isfinite() for weights in model.parameters()):
            raise ValueError(f"{name} is damaged: some of its weights are not finite")
        if name and Path(name, GENERATION_CONFIG_NAME).exists():
            GenerationConfig.from_pretrained(name)  # transformers would pass over a damaged one
        with suppress(OSError):
            if name and is_hand_written(card := Path(cached_file(name, CARD_FILE, **where) or "")):
                model.edited_card = card.read_text(encoding="utf-8", errors="replace")
                model.config.provenance |= licence_of(model.edited_card)
        if model.tokenizer is not None and len(model.tokenizer) != model.config.vocab_size:
            raise ValueError(f"{name} is damaged: its vocab.json belongs to another model")
        return (model, report) if wants_report else model

    @classmethod
    def _from_format_1(
        cls, name: Any, saved: dict[str, Any], tokenizer: Any, where: dict[str, Any], *args: Any, **kwargs: Any
    ) -> Any:
        if tokenizer is None or len(tokenizer) != saved["vocab_size"]:
            raise ValueError(f"{name} is damaged: its vocab.json is missing, or belongs to another model")
        if kwargs.get("config") is None:
            dtypes = {key: kwargs.pop(key) for key in ("dtype", "torch_dtype") if key in kwargs}  # may be "auto"
            config, kwargs = cls.config_class.from_dict(dict(saved), return_unused_kwargs=True, **kwargs)
            kwargs |= dtypes | {"config": config}
        weights = migrated_weights(name, saved, tokenizer.words, **where)
        model, report = super().from_pretrained(None, *args, state_dict=weights, output_loading_info=True, **kwargs)
        model.name_or_path = model.config.name_or_path = str(name)
        with suppress(OSError):
            model.generation_config = kwargs.get("generation_config") or GenerationConfig.from_pretrained(name, **where)
        return model, report

    def save_pretrained(
        self,
        save_directory: str | PathLike[str],
        is_main_process: bool = True,
        push_to_hub: bool = False,
        **kwargs: Any,
    ) -> None:
        folder = Path(save_directory)
        repo_id = kwargs.pop("repo_id", folder.resolve().name)
        upload = {key: kwargs.pop(key) for key in ("private", "token", "commit_message", "create_pr") if key in kwargs}
        super().save_pretrained(folder, is_main_process, **kwargs)
        if not (self.should_save_on_this_rank(is_main_process) and folder.is_dir()):
            return
        custom_object_save(self, folder)
        if self.tokenizer is not None and not self.tokenizer.is_saved_in(folder):
            self.tokenizer.save_pretrained(folder)
        if not is_hand_written(folder / CARD_FILE):
            (folder / CARD_FILE).write_text(card_of(self, "nutgraf summarizer", "."), encoding="utf-8")
        if push_to_hub:
            self.push_to_hub(repo_id, **upload)

    def stage(self, folder: Path, repo_id: str, **saving: Any) -> None:
        """Saves what belongs on the Hub. A card that someone edited goes along."""
        if self.tokenizer is None:
            raise ValueError("the model has no tokenizer to go with it: set model.tokenizer")
        self.save_pretrained(folder, **saving)
        card = self.edited_card or card_of(self, repo_id.split("/")[-1], repo_id)
        (folder / CARD_FILE).write_text(card.replace('model="."', f'model="{repo_id}"'), encoding="utf-8")

    def push_to_hub(
        self,
        repo_id: str,
        *,
        private: bool | None = None,
        token: bool | str | None = None,
        tags: list[str] | None = None,
        max_shard_size: int | str = "50GB",
        **commit: Any,
    ) -> CommitInfo:
        """Uploads the whole checkpoint in one commit. A new repository is private unless `private=False`."""
        if tags:
            self.add_model_tags(tags)
        api = HfApi(token=token)
        repo_id = api.create_repo(repo_id, private=private is not False, exist_ok=True).repo_id
        with TemporaryDirectory() as folder:
            self.stage(Path(folder), repo_id, max_shard_size=max_shard_size)
            return commit_folder(api, Path(folder), repo_id, **commit)


def commit_folder(
    api: HfApi, folder: Path, repo_id: str, commit_message: str | None = None, **options: Any
) -> CommitInfo:
    revision = options.get("revision")
    if revision and not revision.startswith("refs/pr") and not options.get("create_pr"):
        api.create_branch(repo_id, branch=revision, exist_ok=True)
    files = [CommitOperationAdd(file.name, file) for file in sorted(folder.iterdir())]
    return api.create_commit(repo_id, files, commit_message=commit_message or "Upload a nutgraf model", **options)
