"""The output layers that know word types (section 2.4 of the typed-decoder paper)."""

import torch
from torch import Tensor, nn
from torch.nn.functional import one_hot

from .configuration_typed_decoder import TypedDecoderConfig
from .copying import CopyHead, Steps, extended_distribution, target_log_probability
from .lexicon import WordType
from .spelling import IMPOSSIBLE, Words
from .token_ids import EOS

TYPES = len(WordType)
_LOG_FLOOR = -40.0  # its square must not underflow, for the gradient


class TypedHead(CopyHead):
    """A head that first predicts the next word's type."""

    word_types: Tensor  # [vocabulary]

    def __init__(self, config: TypedDecoderConfig, feature_size: int, softmaxes: int = 1) -> None:
        super().__init__(feature_size, config.output_size, config.generated_size, copies=True, softmaxes=softmaxes)
        self.config = config
        self.types = nn.Linear(feature_size, TYPES)
        self.register_buffer("word_types", torch.zeros(config.vocab_size, dtype=torch.long))
        typed = [config.generated_aspects, config.generated_opinions]
        self.type_sizes = [config.generated_size - EOS - sum(typed), *typed]

    def log_types(self, steps: Steps, source: Words) -> Tensor:
        """[steps, types] log P(tp). A type with no word to generate and none to copy is never chosen."""
        logits = self.types(steps.features).float()
        if not all(self.type_sizes):
            types = self.word_types[source.ids] * source.mask
            has_word = torch.zeros_like(logits[:1], dtype=torch.bool).repeat(len(types), 1).scatter_(1, types, True)
            logits = logits.masked_fill(~(has_word[steps.rows] | self.generates(logits)), IMPOSSIBLE)
        return logits.log_softmax(-1)

    def generates(self, like: Tensor) -> Tensor:
        """[types] whether each has words to generate. An extractive model only copies its aspects and opinions."""
        return like.new_tensor(self.type_sizes) > 0

    def reference_types(self, steps: Steps, source: Words, targets: Tensor) -> Tensor:
        """[steps, 1]"""
        copied = source.ids[steps.rows, (targets - source.generated_size).clamp(min=0)]
        return self.word_types[torch.where(targets < source.generated_size, targets, copied)][:, None]


class SoftTypedHead(TypedHead):
    """STD: three softmaxes over all generated words, mixed by the type distribution. Copying ignores types."""

    def __init__(self, config: TypedDecoderConfig, feature_size: int) -> None:
        super().__init__(config, feature_size, softmaxes=TYPES)

    def log_vocabulary(self, steps: Steps, source: Words) -> Tensor:
        logits = self.words(self.project(steps.features).unflatten(-1, (TYPES, -1)))  # [steps, types, words]
        return (logits.log_softmax(-1, dtype=torch.float32) + self.log_types(steps, source)[..., None]).logsumexp(1)

    def losses(self, steps: Steps, source: Words, targets: Tensor) -> Tensor:
        log_type = self.log_types(steps, source).gather(1, self.reference_types(steps, source, targets)).squeeze(1)
        return super().losses(steps, source, targets) - self.config.type_loss_weight * log_type


class HardTypedHead(TypedHead):
    """HTD and RHTD: P(w) = m(type of w) * P(w | its type), where each type generates and copies only its own words."""

    def __init__(self, config: TypedDecoderConfig, feature_size: int) -> None:
        super().__init__(config, feature_size)
        self.reinforces = config.architecture == "rhtd"  # off while an RHTD is still being trained as an HTD

    def logits_by_type(self, steps: Steps) -> tuple[Tensor, ...]:
        return self.words(self.project(steps.features)).float().split(self.type_sizes, -1)

    def _gates(self, steps: Steps) -> Tensor:
        """[steps, types]"""
        return torch.where(self.generates(steps.gate), steps.gate[:, None], IMPOSSIBLE)

    def distribution(self, steps: Steps, source: Words) -> Tensor:
        mask = self.log_types(steps, source).exp()  # m, [steps, types]
        if self.config.type_decoding == "argmax":
            mask = one_hot(mask.argmax(-1), TYPES).float()
        types = self.word_types[source.ids].index_select(0, steps.rows)  # [steps, words]
        # Each type's attention is normalised by itself. The floor keeps a type that it shuns from summing to 0.
        attention = (steps.attention - steps.attention.amax(-1, keepdim=True)).clamp(min=_LOG_FLOOR).exp()
        attention = attention * source.mask.index_select(0, steps.rows)
        totals = torch.zeros_like(mask).scatter_add_(1, types, attention)  # [steps, types]
        gate = torch.where(totals > 0, self._gates(steps), -IMPOSSIBLE)

        shares = (mask * gate.sigmoid()).split(1, -1)
        generated = [
            logits.softmax(-1) * share for logits, share in zip(self.logits_by_type(steps), shares, strict=True)
        ]
        copied = attention * (mask * (-gate).sigmoid() / totals.masked_fill(totals == 0, 1)).gather(1, types)
        return extended_distribution(generated, copied, source.output_ids.index_select(0, steps.rows))

    def losses(self, steps: Steps, source: Words, targets: Tensor) -> Tensor:
        reference = self.reference_types(steps, source, targets)
        type_losses = self.reinforce_losses if self.reinforces else self.gumbel_losses
        log_words = self._log_words(steps, source, targets, reference)
        return type_losses(self.log_types(steps, source), reference).squeeze(1) - log_words

    def _log_words(self, steps: Steps, source: Words, targets: Tensor, reference: Tensor) -> Tensor:
        """[steps] log P(w | its type)."""
        has_type = (self.word_types[source.ids][steps.rows] == reference) & source.mask[steps.rows]  # [steps, words]
        return target_log_probability(
            torch.cat([logits.log_softmax(-1) for logits in self.logits_by_type(steps)], -1),
            steps.attention.masked_fill(~has_type, IMPOSSIBLE),
            self._gates(steps).gather(1, reference)[:, 0].masked_fill(~has_type.any(-1), -IMPOSSIBLE),
            source.output_ids[steps.rows],
            targets,
        )

    def gumbel_losses(self, log_types: Tensor, reference: Tensor) -> Tensor:
        """[steps, 1] the two terms of equation 10 that depend on the type: -log m and the type loss."""
        noise = _gumbel_noise(log_types) if self.training and self.config.type_noise else 0
        log_mask = ((log_types + noise) / self.config.gumbel_temperature).log_softmax(-1)
        return -(log_mask + self.config.type_loss_weight * log_types).gather(1, reference)

    def expected_reward(self, log_types: Tensor, reference: Tensor) -> Tensor:
        """[steps, 1] equation 12, over the type distribution."""
        right, wrong = self.config.right_type_reward, self.config.wrong_type_reward
        return wrong + (right - wrong) * log_types.gather(1, reference).exp()

    def reinforce_losses(self, log_types: Tensor, reference: Tensor) -> Tensor:
        """[steps, 1] whose value is the expected reward forgone and whose gradient is REINFORCE's (equation 12)."""
        right, wrong = self.config.right_type_reward, self.config.wrong_type_reward
        expected = self.expected_reward(log_types, reference)
        if not (self.training and self.config.type_noise):
            return right - expected
        expected = expected.detach()
        sampled = (log_types + _gumbel_noise(log_types)).argmax(-1, keepdim=True)
        advantage = torch.where(sampled == reference, right, wrong) - expected
        surrogate = -advantage * log_types.gather(1, sampled)
        return right - expected + surrogate - surrogate.detach()


def _gumbel_noise(like: Tensor) -> Tensor:
    return -torch.empty(like.shape, device=like.device).exponential_().clamp(min=1e-20).log()
