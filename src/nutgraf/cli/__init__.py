"""The `nutgraf` command: arguments in, a public function called, errors as one line."""

import logging
import sys
import time
from collections.abc import Sequence

import psutil
from transformers.utils.logging import disable_progress_bar

from . import commands
from .arguments import parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = vars(parser().parse_args(argv))
    command = arguments.pop("command")
    if command == "train":  # the time limit covers importing torch too
        arguments["started"] = psutil.Process().create_time() if argv is None else time.time()
    disable_progress_bar()
    logger, handler = logging.getLogger("nutgraf"), logging.StreamHandler()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    logger.propagate = False
    try:
        getattr(commands, command)(**arguments)
    except (OSError, ValueError, ImportError, FloatingPointError) as error:
        cause = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else str(error)
        print("nutgraf: error:", *cause.split(), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("nutgraf: interrupted", file=sys.stderr)
        return 130
    finally:
        logger.removeHandler(handler)
        logger.propagate = True
    return 0
