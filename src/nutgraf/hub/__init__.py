"""Publishing a model on the Hugging Face Hub."""

from .upload import check_can_push, push

__all__ = ["check_can_push", "push"]
