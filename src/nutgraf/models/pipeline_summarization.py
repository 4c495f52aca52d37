"""The `summarization` pipeline that transformers 5 removed, with version 4's contract."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from itertools import chain, islice
from operator import or_
from typing import Any

import torch
from transformers import BatchEncoding, Pipeline

from .analysis import NO_ANALYSIS, Analysis
from .explaining import explanations
from .findings import findings_of, no_findings
from .focus import Focus
from .marking import message_language
from .precision import has_fast_bfloat16
from .text import MAX_CHARACTERS, clean
from .threads import cpu_workers, map_on_cores

Summaries = list[dict[str, Any]]  # one text's, usually just one
_STREAM_CHUNK = 1024
# Padded characters in one batch. A transformer such as BART needs a thousand times an LSTM's memory for each.
_DEFAULT_BATCH_CHARACTERS = 8_000
_MIN_TEXT_CHARACTERS = 250  # a short text still needs a row of logits at each step
_CHARACTERS_A_WORD = 4  # in English; a character of Chinese costs as much as a word
_GPU_BATCH_SCALE = 8
_FOCUS_CANDIDATES = 4


class SummarizationPipeline(Pipeline):
    """Summarizes with a nutgraf model or any other sequence-to-sequence model, such as T5 or BART.

    A string gives `[{"summary_text": ...}]` and a list gives one such dictionary for each text, in order; with
    `num_return_sequences`, a list of them for each text. A generator or a torch dataset is summarized lazily.
    A text that is empty, or in a language that a nutgraf model cannot read, gets an empty summary.

    It takes `truncation`, `return_tensors`, `clean_up_tokenization_spaces`, `batch_size` and any argument of
    `generate`. Without a `batch_size` it groups texts of similar length. A nutgraf model computes in bfloat16 where
    the device does that quickly, unless the pipeline is built with a `dtype`.

    `analyze` adds the sentiment, the aspects, the place and a confidence. `focus` summarizes only what a text says
    about a word, and `explain` adds where each word of a summary came from.
    """

    _pipeline_calls_generate = True
    _load_tokenizer = True
    _load_processor = _load_image_processor = _load_video_processor = _load_feature_extractor = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        has_chosen_dtype = kwargs.get("dtype") != "auto"  # what `pipeline` passes by default
        super().__init__(*args, **kwargs)
        self._is_nutgraf = hasattr(self.tokenizer, "first_spelling_id")
        self._is_small = getattr(self.model, "is_small", False)
        self.mixed_precision = self._is_nutgraf and not has_chosen_dtype and has_fast_bfloat16(self.device.type)
        self._task_defaults = dict(
            (getattr(self.model.config, "task_specific_params", None) or {}).get("summarization", {})
        )
        self.prefix: str = self._task_defaults.pop("prefix", getattr(self, "prefix", None)) or ""

    def _sanitize_parameters(self, **parameters: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        def take(*names: str) -> dict[str, Any]:
            return {name: value for name in names if (value := parameters.pop(name, None)) is not None}

        take("return_text")
        preprocess = take("truncation", "focus")
        postprocess = take("return_tensors", "clean_up_tokenization_spaces", "explain", "analyze")
        generate = parameters.pop("generate_kwargs", None) or {}
        return preprocess, parameters | generate, postprocess

    def __call__(self, inputs: str | Iterable[str | None], **kwargs: Any) -> Any:
        if isinstance(inputs, str):
            return self.summarize([inputs], **kwargs)[0]
        if isinstance(inputs, Iterator | torch.utils.data.Dataset):
            return self._stream(iter(inputs), **kwargs)
        if isinstance(inputs, Mapping | bytes) or not isinstance(inputs, Iterable):
            raise ValueError(f"pass a string or a list of strings, not {type(inputs).__name__}")
        results = self.summarize(list(inputs), **kwargs)
        return [summaries[0] for summaries in results] if all(len(one) == 1 for one in results) else results

    def _stream(self, texts: Iterator[Any], **kwargs: Any) -> Iterator[Summaries]:
        while chunk := list(islice(texts, _STREAM_CHUNK)):
            yield from self.summarize(chunk, **kwargs)

    @property
    def can_analyze(self) -> bool:
        return self._is_nutgraf and self.model.config.tags_words

    def require_analysis(self) -> None:
        if not self.can_analyze:
            raise ValueError(NO_ANALYSIS)

    def routes(self, texts: Sequence[str]) -> list[tuple["SummarizationPipeline", list[int]]]:
        """Which pipeline summarizes which of the texts. The rest get empty summaries."""
        return [(self, [index for index, text in enumerate(texts) if self.can_read(text)])]

    def can_read(self, text: str) -> bool:
        if not self._is_nutgraf:
            return bool(clean(text).strip())
        # An extractive model can quote a text without letters, such as "10/10".
        language = message_language(text)
        return language in self.tokenizer.languages or (
            language is None and self.model.config.extractive and bool(clean(text).strip())
        )

    def summarize(self, texts: Sequence[Any], batch_size: int | None = None, **kwargs: Any) -> list[Summaries]:
        """Each text's summaries, in order."""
        kwargs.pop("num_workers", None)
        own = (self._preprocess_params, self._forward_params, self._postprocess_params)
        preprocess, forward, postprocess = (
            a | b for a, b in zip(own, self._sanitize_parameters(**kwargs), strict=True)
        )
        texts = [_checked_text(text, index, preprocess.get("truncation", False)) for index, text in enumerate(texts)]
        forward, batch_size = self._generate_arguments(forward), batch_size or self._batch_size
        focus = preprocess.pop("focus", None)
        explain, analyze = postprocess.pop("explain", False), postprocess.pop("analyze", False)
        if postprocess.get("return_tensors") and (explain or focus is not None):
            raise ValueError("focus and explain give text, so they cannot go with return_tensors")
        if explain and not self._is_nutgraf:
            raise ValueError("only a nutgraf model can explain its summaries")
        if analyze:
            self.require_analysis()
        focus = None if focus is None else Focus(focus, bool(forward.get("plain")))

        results: dict[int, Summaries] = {}
        for route, indices in self.routes(texts):
            run = partial(route._run, batch_size, preprocess, postprocess)
            # A focus narrows what the model reads, so the whole text then needs a pass of its own.
            needs_findings = route.can_analyze and (analyze or explain or focus is not None)
            indices = [index for index in indices if focus is None or focus.is_in(clean(texts[index]))]
            first_pass = forward if focus is None else {"max_new_tokens": 1, "num_beams": 1}
            whole = run(texts, indices, first_pass, needs_findings) if needs_findings or focus is None else {}
            found = whole if focus is None else _focused(focus, run, texts, indices, forward, whole, analyze)
            for index, summaries in found.items() if explain else ():
                aspects = whole[index][0]["aspects"] if needs_findings else None
                for one in summaries:
                    one |= explanations(one["summary_text"], texts[index], aspects, route.model, route.tokenizer)
                    for name in () if analyze else no_findings():
                        one.pop(name, None)
            results |= found
        if len(results) < len(texts):
            each = self._get_set_generation_params(forward).get("num_return_sequences") or 1
            nothing = torch.empty(each, 0, dtype=torch.long)
            for index in set(range(len(texts))) - results.keys():
                results[index] = self.postprocess(nothing, **postprocess)
                for one in results[index]:
                    one |= no_findings() if analyze else {}
                    one |= explanations("", "", None, self.model, self.tokenizer) if explain else {}
        return [results[index] for index in range(len(texts))]

    def _run(
        self,
        batch_size: int | None,
        preprocess: dict[str, Any],
        postprocess: dict[str, Any],
        texts: Sequence[str],
        indices: list[int],
        forward: dict[str, Any],
        analyze: bool,
    ) -> dict[int, Summaries]:
        def run_batch(batch: list[int]) -> dict[int, Summaries]:
            own = [texts[index] for index in batch]
            output = self.forward(self.preprocess(own, **preprocess), analyze=analyze, **forward)
            summaries = self.postprocess(output.sequences if analyze else output, **postprocess)
            if analyze:
                summaries = list(map(or_, summaries, findings_of(output, own, self.tokenizer)))
            each = len(summaries) // len(batch)
            return {index: summaries[row * each : (row + 1) * each] for row, index in enumerate(batch)}

        workers = cpu_workers() if len(indices) > 1 and self._can_use_threads(forward) else 1
        batches = list(self._batches(indices, texts, batch_size, workers))
        results = map_on_cores(run_batch, batches, workers, self._is_small)
        return dict(chain.from_iterable(map(dict.items, results)))

    def _can_use_threads(self, arguments: dict[str, Any]) -> bool:
        """Not with sampling, whose seed needs a fixed order, nor with objects such as a streamer that keep state."""
        is_plain = all(isinstance(value, int | float | None) for value in arguments.values())
        samples = arguments.get("do_sample", self.model.generation_config.do_sample)
        return self._is_nutgraf and self.device.type == "cpu" and is_plain and not samples

    def _batches(
        self, indices: list[int], texts: Sequence[str], batch_size: int | None, workers: int
    ) -> Iterator[list[int]]:
        """Longest first. Each is small enough for memory, and for every worker to get some."""
        indices = sorted(indices, key=lambda index: -len(texts[index]))
        scale = _GPU_BATCH_SCALE if self.device.type == "cuda" and self._is_nutgraf else 1
        budget = scale * getattr(self.model, "batch_characters", _DEFAULT_BATCH_CHARACTERS)
        budget //= _CHARACTERS_A_WORD if getattr(self.tokenizer, "by_character", False) else 1
        if workers > 1:
            budget = min(budget, max(budget // 10, sum(len(texts[index]) for index in indices) // workers))
        start = 0
        while start < len(indices):
            fits = max(1, budget // max(_MIN_TEXT_CHARACTERS, len(texts[indices[start]])))
            size = batch_size or (fits if start + fits >= len(indices) else 1 << (fits.bit_length() - 1))
            yield indices[start : start + size]
            start += size

    def _generate_arguments(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """The caller's settings, over those that a T5 checkpoint lists for this task."""
        if self._is_nutgraf and "generation_config" not in arguments:
            return self._generate_kwargs | arguments
        arguments = self._prepare_generate_kwargs(arguments)
        if "generation_config" in arguments:
            return arguments
        defaults = dict(self._task_defaults)
        settings = self._get_set_generation_params(defaults | arguments)
        if "max_new_tokens" in arguments:
            defaults.pop("max_length", None)
        longest = settings.get("max_new_tokens") or settings.get("max_length")
        if longest is None:
            defaults["max_new_tokens"] = 256
        elif settings.get("min_length", 0) >= longest:
            defaults["min_length"] = 0
        return defaults | arguments

    def preprocess(self, texts: list[str], truncation: bool | str = False) -> BatchEncoding:
        limit = getattr(self.model.config, "max_position_embeddings", None)
        inputs = self.tokenizer(
            [self.prefix + text for text in texts],
            padding=True,
            truncation=truncation,
            max_length=min(limit, self.tokenizer.model_max_length) if truncation and limit else None,
            return_token_type_ids=False,
            return_tensors="pt",
        )
        if limit and inputs["input_ids"].shape[1] > limit:
            raise ValueError(f"a text is longer than this model's {limit} tokens: pass truncation=True to cut it")
        return inputs

    def get_inference_context(self) -> Any:
        # Inference mode speeds up each small operation, but makes autocast convert the weights at every use.
        return torch.inference_mode if self._is_small else torch.no_grad

    def _forward(self, inputs: BatchEncoding, analyze: bool = False, **arguments: Any) -> torch.Tensor | Analysis:
        is_mixed = self.mixed_precision and self.model.dtype == torch.float32
        with torch.autocast(self.device.type, torch.bfloat16) if is_mixed else nullcontext():
            result = (self.model.analyze if analyze else self.model.generate)(**inputs, **arguments)
        return result if isinstance(result, torch.Tensor | Analysis) else result.sequences

    def postprocess(
        self, ids: torch.Tensor, return_tensors: bool = False, clean_up_tokenization_spaces: bool = False
    ) -> Summaries:
        if return_tensors:
            return [{"summary_token_ids": row} for row in ids.clone()]  # out of inference mode
        texts = self.tokenizer.batch_decode(
            ids, skip_special_tokens=True, clean_up_tokenization_spaces=clean_up_tokenization_spaces
        )
        return [{"summary_text": text} for text in texts]


def _focused(
    focus: Focus,
    run: Callable[..., dict[int, Summaries]],
    texts: Sequence[str],
    indices: list[int],
    forward: dict[str, Any],
    whole: dict[int, Summaries],
    analyze: bool,
) -> dict[int, Summaries]:
    """Summarizes the clauses that judge the focus, and quotes one where no candidate names it.

    `whole` has the findings on each whole text, if the model can give them.
    """
    narrowed = [""] * len(texts)
    for index in indices:
        judged = [one["span"] for one in whole[index][0]["aspects"]] if whole else []
        narrowed[index] = focus.narrowed(texts[index], judged)[:MAX_CHARACTERS]
    wanted = forward.get("num_return_sequences") or 1
    if not forward.get("do_sample"):
        beams = max(wanted, forward.get("num_beams") or _FOCUS_CANDIDATES)
        forward = forward | {"num_beams": beams, "num_return_sequences": beams}
    results = run(narrowed, [index for index in indices if narrowed[index]], forward, analyze)
    for index, candidates in results.items():
        naming = [one for one in candidates if focus.is_in(one["summary_text"])][:wanted]
        quoted = (candidates[0] | {"summary_text": focus.quote(narrowed[index])} for _ in range(wanted - len(naming)))
        # The sentiment is then that on the focus, but spans must point into the text as it was passed.
        of_text = {name: whole[index][0][name] for name in ("aspects", "place")} if analyze else {}
        results[index] = [one | of_text for one in (*naming, *quoted)]
    return results


def _checked_text(text: Any, index: int, truncation: bool | str) -> str:
    if text is None:
        return ""
    if not isinstance(text, str):
        raise ValueError(f"the text at index {index} is {text!r:.40}, not a string")
    if len(text) > MAX_CHARACTERS and not truncation:
        raise ValueError(f"the text at index {index} has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}")
    return text[:MAX_CHARACTERS]
