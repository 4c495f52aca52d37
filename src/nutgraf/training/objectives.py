"""What training minimises."""

from statistics import fmean

from torch import Tensor, nn

from ..models.copying import DecoderCache, EncodedSource, Steps
from ..models.modeling_copying import CopyingModel, shifted
from ..models.token_ids import EOS
from ..models.typed_heads import HardTypedHead
from .batching import Examples
from .recipes import Recipe

_ANALYSIS_INPUTS = ("sentiment", "aspect_tags", "place_tags")


class Objective(nn.Module):
    """A batch's loss, as a mean over its rows so that processes can share it."""

    def __init__(self, model: CopyingModel, recipe: Recipe, examples: Examples) -> None:
        super().__init__()
        self.model, self.recipe = model, recipe
        self.summary_words = fmean(examples.summary_lengths())

    def forward(self, **batch: Tensor) -> Tensor:
        source, steps, targets = self._decode(**batch)
        losses = self.model.step_losses(steps, source, targets).sum(1)
        if source.tags is not None:
            sentiment, tags = self.model.analysis_losses(source, *(batch[name] for name in _ANALYSIS_INPUTS))
            losses = losses + self.recipe.sentiment_weight * sentiment + self.recipe.tag_weight * tags
        return losses.mean() / self.summary_words

    def type_rewards(self, **batch: Tensor) -> Tensor:
        """[the summaries' steps] the reward that RHTD maximises."""
        head = self.model.head
        assert isinstance(head, HardTypedHead)
        source, steps, targets = self._decode(**batch)
        targets = source.words.start_ids(targets).flatten()
        reference = head.reference_types(steps, source.words, targets)
        return head.expected_reward(head.log_types(steps, source.words), reference)[targets >= EOS, 0]

    def _decode(self, input_ids: Tensor, labels: Tensor, **inputs: Tensor) -> tuple[EncodedSource, Steps, Tensor]:
        source = self.model.read(self.model.source_words(input_ids), **inputs)
        ids, targets = self.model.targets(source.words, labels)
        return source, self.model.advance(shifted(ids), shifted(targets), source, DecoderCache()), targets
