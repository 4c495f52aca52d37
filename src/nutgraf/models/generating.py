"""`generate` and `analyze`: the search, with the guarantees before it and after it."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad
from transformers import GenerationConfig, GenerationMixin

from .analysis import NO_ANALYSIS, Analysis, Sentiment, aspect_spans, place_spans
from .confidence import confidence_features, confidence_of
from .copying import EncodedSource
from .generation import Arguments, Scores, stream
from .guarantees import ABSTRACTIVE_RULES, EXTRACTIVE_RULES, PIECE_RULES, TRUTH_RULES, Guarantees
from .layout import Layout
from .pieces import PieceWords
from .quoting import Quoter
from .search import Found
from .self_contained import SelfContainedModel
from .spelling import NOWHERE, Summary, Words, padded_after_end
from .token_ids import BOS, EOS, PAD
from .word_roles import Role


@dataclass
class Generated:
    result: Any  # what `generate` returns
    source: EncodedSource
    layout: Layout
    confidence_features: Tensor  # [summaries, features]
    is_verbatim: Tensor  # [summaries] the text is its own headline

    @property
    def sequences(self) -> Tensor:
        return self.result if isinstance(self.result, Tensor) else self.result.sequences


class GeneratingModel(SelfContainedModel, GenerationMixin):
    """The half of `CopyingModel` that writes. The other half has the layers."""

    def generate(
        self, inputs: Tensor | None = None, generation_config: GenerationConfig | None = None, **kwargs: Any
    ) -> Any:
        """transformers' `generate`, with lengths counted in words and copied words spelt out in the result.

        `plain=True` turns the guarantees off.
        """
        return self.write(inputs, generation_config, **kwargs).result

    def analyze(self, inputs: Tensor | None = None, **kwargs: Any) -> Analysis:
        """`generate`, with each text's sentiment, aspects and place from the same pass, and a confidence."""
        if not self.config.tags_words:
            raise ValueError(NO_ANALYSIS)
        generated = self.write(inputs, **kwargs)
        source, layout = generated.source, generated.layout
        confidence = confidence_of(generated.confidence_features, self.config.confidence_weights)
        confidence = confidence.masked_fill(generated.is_verbatim, 1) * (generated.sequences[:, 1] != EOS)
        return Analysis(
            generated.sequences,
            confidence.tolist(),
            [Sentiment(index).name.lower() for index in source.sentiment.argmax(-1).tolist()],
            aspect_spans(source.tags, layout, self.config.aspect_threshold),
            place_spans(source.tags, layout, self.config.aspect_threshold),
        )

    @torch.no_grad()
    def write(
        self,
        inputs: Tensor | None = None,
        generation_config: GenerationConfig | None = None,
        plain: bool = False,
        streamer: Any = None,
        **kwargs: Any,
    ) -> Generated:
        input_ids, plain = kwargs.pop("input_ids", inputs), plain or not self.config.grounded
        if input_ids is None:
            raise ValueError("pass the tokenizer's output, as in model.generate(**batch)")
        if streamer is not None and len(input_ids) > 1:
            raise ValueError("a streamer takes one text at a time")
        words = self.source_words(input_ids, kwargs.pop("attention_mask", None), plain)
        columns = {name: kwargs.pop(name, None) for name in self.extra_input_names}
        arguments = Arguments(kwargs, generation_config, self.generation_config, self.config)
        source = self.read(words, **columns)
        guarantees = self.guarantees(words, arguments.room, plain, source)

        generation_config, kwargs = arguments.for_search(guarantees, is_streamed=streamer is not None)
        result = super().generate(words.output_ids, generation_config, encoder_outputs=source, **kwargs)
        found = result if isinstance(result, Found) else self._rescored(result, source, guarantees)
        summary, features, is_verbatim = self._finish(found, source, guarantees, arguments)
        capitalized = self._first_letters(summary, guarantees) & ~is_verbatim[:, None]
        sequences = words.spell_out(summary, capitalized)

        if streamer is not None:
            stream(sequences, self.config.first_spelling_id, streamer)
        if isinstance(result, Found | Tensor):
            return Generated(sequences, source, guarantees.layout, features, is_verbatim)
        for name in result.keys() & {"scores", "logits"}:
            result[name] = Scores(result[name])
            result[name].output_ids = result.sequences
        result.sequences = sequences
        return Generated(result, source, guarantees.layout, features, is_verbatim)

    def guarantees(
        self, words: Words, room: int, plain: bool = False, source: EncodedSource | None = None
    ) -> Guarantees:
        """With a `source`, they also know which texts are negative and where a place is named."""
        rules = list(PIECE_RULES if isinstance(words, PieceWords) else ())
        if not plain:
            rules += TRUTH_RULES + (EXTRACTIVE_RULES if self.config.extractive else ABSTRACTIVE_RULES)
        is_negative = torch.zeros_like(words.mask[:, 0])
        if source is not None and source.sentiment is not None and not self.config.extractive:
            is_negative = source.sentiment.argmax(-1) == Sentiment.NEGATIVE
        is_place = source.tags.place > 0 if source is not None and source.tags is not None else None
        layout = Layout.of(words, self.word_roles, is_place)
        return Guarantees(rules, layout, self.word_roles, is_negative, room, plain)

    def _rescored(self, result: Any, source: EncodedSource, guarantees: Guarantees) -> Found:
        """transformers' loops do not keep the probabilities."""
        written = result if isinstance(result, Tensor) else result.sequences
        logits = self(encoder_outputs=source, decoder_input_ids=written[:, :-1].contiguous()).logits
        chosen = guarantees.favour_clause_ends(logits.exp()).gather(-1, written[:, 1:, None])[..., 0]
        return Found(written, pad(chosen, (1, 0), value=1))

    def _finish(
        self, found: Found, source: EncodedSource, guarantees: Guarantees, arguments: Arguments
    ) -> tuple[Summary, Tensor, Tensor]:
        """The summaries' words, the features of their confidence, and which are their whole text."""
        written = _emptied(found.sequences, source)
        probabilities = found.probabilities.masked_fill(written == PAD, 1)
        summary, beams = source.words.summary(written), len(written) // len(source.mean)
        sentiment = source.mean.new_ones(len(source.mean), 1) if source.sentiment is None else source.sentiment
        of_texts = (sentiment.float().softmax(-1).amax(-1), source.words.mask.sum(1))
        features = confidence_features(probabilities, *(one.repeat_interleave(beams) for one in of_texts))

        is_verbatim = torch.zeros_like(written[:, 0], dtype=torch.bool)
        if not (guarantees.plain or arguments.is_steered):
            quoter = Quoter(guarantees, arguments.word_limits(source.words).allows, self.config.extractive)
            summary = quoter.mended(summary, written, probabilities < self.config.least_join_probability)
            if self.config.extractive:
                summary, is_verbatim = quoter.with_tiny_texts(summary, self.config.by_character)
        return summary, features, is_verbatim

    def _first_letters(self, summary: Summary, guarantees: Guarantees) -> Tensor:
        """[summaries, words] mask of those to capitalize. A headline's first is, unless it is spelt like `iPhone`."""
        words, capitalized = guarantees.words, torch.zeros_like(summary.follows)
        if self.config.capitalized:
            ids, places = summary.ids[:, 1:2], summary.places[:, 1:2]
            has_capital = self.word_roles[ids, Role.NAME] | (words.at(words.has_capital, places) & (places != NOWHERE))
            capitalized[:, 1:2] = (ids != EOS) & ~has_capital
        return capitalized

    def compute_transition_scores(
        self, sequences: Tensor, scores: Scores, beam_indices: Tensor | None = None, normalize_logits: bool = False
    ) -> Tensor:
        """[sequences, steps]: one score for each word or piece written, however many ids spell it."""
        if not isinstance(scores, Scores):
            raise ValueError("pass the scores or logits just as generate returned them")
        return scores.of_chosen(beam_indices, normalize_logits)

    @classmethod
    def _supports_default_dynamic_cache(cls) -> bool:
        return False

    def _expand_inputs_for_generation(
        self, expand_size: int = 1, is_encoder_decoder: bool = True, input_ids: Any = None, **model_kwargs: Any
    ) -> tuple[Tensor, dict[str, Any]]:
        # The beams of a row share its encoded source.
        return input_ids.repeat_interleave(expand_size, 0), model_kwargs


def _emptied(written: Tensor, source: EncodedSource) -> Tensor:
    """An empty source gets an empty summary."""
    is_empty = ~source.words.is_copyable[:, :1].repeat_interleave(len(written) // len(source.mean), 0)
    return padded_after_end(written.masked_fill(is_empty & (written != BOS) & (written != PAD), EOS))
