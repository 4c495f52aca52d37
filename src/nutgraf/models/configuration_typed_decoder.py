"""The typed decoder's settings."""

from huggingface_hub.dataclasses import strict

from .configuration_copying import CopyingConfig

TYPED_DECODERS = ("seq2seq", "pgnet", "std", "htd", "rhtd")


@strict
class TypedDecoderConfig(CopyingConfig):
    """The five models of Tian, Yu and Jiang (2019).

    Args:
        architecture: one of `TYPED_DECODERS`.
        generated_aspects, generated_opinions: how many of the generated words have each type. They come last among
            the generated ids, aspects first.
        hidden_size: of each direction of the encoder.
        lstm_layers: of the encoder. Each after the first adds to the one below.
        output_size: the rank of the output layer of equation 1.
        word_dropout: the share of source words read as unknown in training, which teaches the model to copy them.
        type_loss_weight: lambda in equation 10.
        gumbel_temperature: tau in equation 8.
        type_noise: sample the type in training, as the paper does. Without it, the loss takes the expectation.
        right_type_reward, wrong_type_reward: equation 12.
        type_decoding: for HTD and RHTD. `argmax` keeps only the likeliest type's words (equation 4); `soft` weights
            each word by its type's probability.
    """

    model_type = "nutgraf-typed-decoder"

    architecture: str = "htd"
    generated_aspects: int = 0
    generated_opinions: int = 0
    embedding_size: int = 64
    hidden_size: int = 64
    lstm_layers: int = 1
    decoder_size: int = 128
    output_size: int = 64
    dropout: float | int = 0.3
    word_dropout: float | int = 0.1
    type_loss_weight: float | int = 1.0
    gumbel_temperature: float | int = 1.0
    type_noise: bool = True
    right_type_reward: float | int = 1.0
    wrong_type_reward: float | int = 0.3
    type_decoding: str = "soft"

    def validate_choices(self) -> None:
        if self.architecture not in TYPED_DECODERS:
            raise ValueError(f"architecture is {self.architecture!r}, not one of {', '.join(TYPED_DECODERS)}")
        if self.type_decoding not in ("soft", "argmax"):
            raise ValueError(f"type_decoding is {self.type_decoding!r}, not soft or argmax")
