"""Outputs get their final names only once they are whole."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock, Timeout

from .formats import FilePath


def check_output_file(path: FilePath, overwrite: bool, inputs: Iterable[FilePath] = ()) -> None:
    path = Path(path)
    if path.exists() and not path.is_file():
        raise ValueError(f"the output {path} is a folder or a device, not a file")
    if path.exists() and any(Path(source).exists() and path.samefile(source) for source in inputs):
        raise ValueError(f"the output {path} is also an input: choose another name")
    if path.exists() and not overwrite:
        raise ValueError(f"{path} exists: pass --overwrite to replace it")


@contextmanager
def staged_file(path: FilePath, overwrite: bool, inputs: Iterable[FilePath] = ()) -> Iterator[Path]:
    """A file to write, which gets its final name only once the block has succeeded."""
    check_output_file(path, overwrite, inputs)
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent, prefix=".nutgraf-") as scratch:
        yield Path(scratch, path.name)
        publish(Path(scratch, path.name), path)


def publish(staged: Path, path: Path) -> None:
    """Renames a file once it is on the disk. It takes the permissions of the file that it replaces."""
    with staged.open("rb+") as file:
        os.fsync(file.fileno())
    if path.exists():
        shutil.copymode(path, staged)
    staged.replace(path)


@contextmanager
def work_folder(path: Path) -> Iterator[Path]:
    """Where a long job keeps its progress. One job at a time can hold it, and it goes if the job leaves it empty."""
    made = [folder for folder in (path, *path.parents) if not folder.exists()]
    path.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path / "lock", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise ValueError(f"another run is writing the same output, and holds {path}") from None
    try:
        yield path
    finally:
        lock.release()
        (path / "lock").unlink(missing_ok=True)
        for folder in dict.fromkeys([path, *made]):
            if not any(folder.iterdir()):
                folder.rmdir()
