"""Named bytes: a folder on a laptop, S3 when deployed."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import blake2b
from pathlib import Path
from typing import IO, Protocol

from insight_agents.errors import Conflict, InvalidInput, NotFound


class Objects(Protocol):
    """Keys are slash-separated. Every write is atomic; reading a missing key raises NotFound."""

    def get(self, key: str) -> bytes: ...

    def get_versioned(self, key: str) -> tuple[bytes, str]: ...

    def put(self, key: str, data: bytes, content_type: str = ...) -> None: ...

    def put_if(self, key: str, data: bytes, version: str | None) -> None:
        """Writes only over this version, or with None only a new key; else raises Conflict."""

    def put_file(self, key: str, path: Path) -> None: ...

    def local_path(self, key: str) -> Path:
        """A readable file with the contents of an object that is never rewritten."""

    def keys(self, prefix: str) -> list[str]:
        """Every key under a prefix that ends in a slash, sorted."""

    def folders(self, prefix: str) -> list[str]:
        """The names directly under a prefix that ends in a slash, sorted."""

    def delete(self, key: str) -> None: ...

    def delete_all(self, prefix: str) -> None: ...


def inside(root: Path, key: str) -> Path:
    if key.startswith("/") or "\\" in key or ".." in key.split("/"):
        raise InvalidInput(f"{key!r} is not a valid object name.")
    return root / key


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once it is whole and on disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=".", delete=False) as draft:
        try:
            yield draft
            draft.flush()
            os.fsync(draft.fileno())
            draft.close()
            Path(draft.name).replace(path)
        finally:
            Path(draft.name).unlink(missing_ok=True)


class FolderObjects:
    def __init__(self, root: Path) -> None:
        self.root = root

    def get(self, key: str) -> bytes:
        return self.local_path(key).read_bytes()

    def get_versioned(self, key: str) -> tuple[bytes, str]:
        data = self.get(key)
        return data, blake2b(data, digest_size=12).hexdigest()

    def put(self, key: str, data: bytes, content_type: str = "") -> None:
        with replacing(inside(self.root, key)) as file:
            file.write(data)

    def put_if(self, key: str, data: bytes, version: str | None) -> None:
        from filelock import FileLock

        path = inside(self.root, key)
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_name(f".{path.name}.lock")):
            if (self.get_versioned(key)[1] if path.exists() else None) != version:
                raise Conflict(f"{key} was changed by another writer.")
            self.put(key, data)

    def put_file(self, key: str, path: Path) -> None:
        with path.open("rb") as source, replacing(inside(self.root, key)) as file:
            shutil.copyfileobj(source, file)

    def local_path(self, key: str) -> Path:
        path = inside(self.root, key)
        if not path.is_file():
            raise NotFound(f"There is no {key}.")
        return path

    def keys(self, prefix: str) -> list[str]:
        paths = inside(self.root, prefix).rglob("[!.]*")
        return sorted(p.relative_to(self.root).as_posix() for p in paths if p.is_file())

    def folders(self, prefix: str) -> list[str]:
        return sorted(p.name for p in inside(self.root, prefix).glob("*") if p.is_dir())

    def delete(self, key: str) -> None:
        inside(self.root, key).unlink(missing_ok=True)

    def delete_all(self, prefix: str) -> None:
        if (folder := inside(self.root, prefix)).exists():
            shutil.rmtree(folder)
