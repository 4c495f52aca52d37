"""The format version of checkpoints and lexicons."""

from collections.abc import Mapping
from typing import Any

FORMAT_VERSION = 2


def require_readable(saved: Mapping[str, Any], what: str) -> None:
    version = saved.get("format_version", FORMAT_VERSION)
    if not isinstance(version, int) or version > FORMAT_VERSION:
        raise ValueError(
            f"{what} has format version {version}, newer than the {FORMAT_VERSION} that this nutgraf reads: "
            "upgrade nutgraf"
        )
