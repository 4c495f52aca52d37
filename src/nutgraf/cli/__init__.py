"""The `nutgraf` command: arguments in, a public function called, errors as one line."""

import logging
import os
import sys
import time
from collections.abc import Sequence
from contextlib import redirect_stdout
from io import StringIO, TextIOWrapper

import psutil
from transformers.utils.logging import disable_progress_bar

from . import commands
from .arguments import parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = vars(parser().parse_args(argv))
    command = arguments.pop("command")
    if command == "train":  # the time limit covers importing torch too
        arguments["started"] = psutil.Process().create_time() if argv is None else time.time()
    if isinstance(sys.stdout, TextIOWrapper):  # a pipe on Windows, or the C locale, would refuse Chinese
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    disable_progress_bar()
    logger, handler = logging.getLogger("nutgraf"), logging.StreamHandler()
    is_main = os.environ.get("RANK", "0") == "0"  # under a launcher, one process speaks for all
    logger.setLevel(logging.INFO if is_main else logging.ERROR)
    logger.addHandler(handler)
    logger.propagate = False
    try:
        with redirect_stdout(sys.stdout if is_main else StringIO()):
            getattr(commands, command)(**arguments)
    except BrokenPipeError:  # as when piped into `head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (OSError, ValueError, ImportError, FloatingPointError) as error:
        cause = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else str(error)
        print("nutgraf: error:", *cause.split(), file=sys.stderr)
        return 1
    except KeyboardInterrupt as interruption:
        print("nutgraf: interrupted", *interruption.args, sep="; ", file=sys.stderr)
        return 128 + getattr(interruption, "signal_number", 2)
    finally:
        logger.removeHandler(handler)
        logger.propagate = True
    return 0
