"""Many texts at once: the digest and the HTML report."""

from .building import write_report
from .digesting import digest
from .grouping import digest_file

__all__ = ["digest", "digest_file", "write_report"]
