"""Training: one loop for every architecture, and a builder for each family."""

from .run import train

__all__ = ["train"]
