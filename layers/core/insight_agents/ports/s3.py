"""Objects in an S3 bucket."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import copyfileobj, disk_usage
from typing import TYPE_CHECKING, Any

from botocore.exceptions import ClientError

from insight_agents.errors import Conflict, NotFound
from insight_agents.ports.objects import inside, replacing

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client

_LOST_RACE = {"PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey"}


@contextmanager
def _translated(codes: set[str], error: Exception) -> Iterator[None]:
    try:
        yield
    except ClientError as cause:
        if cause.response["Error"]["Code"] in codes:
            raise error from cause
        raise


class S3Objects:
    def __init__(self, client: "S3Client", bucket: str, copies: Path) -> None:
        self.client, self.bucket, self._copies = client, bucket, copies

    def _open(self, key: str) -> Any:
        with _translated({"NoSuchKey"}, NotFound(f"There is no {key}.")):
            return self.client.get_object(Bucket=self.bucket, Key=key)

    def get(self, key: str) -> bytes:
        return self.get_versioned(key)[0]

    def get_versioned(self, key: str) -> tuple[bytes, str]:
        response = self._open(key)
        return response["Body"].read(), response["ETag"]

    def put(self, key: str, data: bytes, content_type: str = "application/octet-stream") -> None:
        self.client.put_object(Bucket=self.bucket, Key=key, Body=data, ContentType=content_type)

    def put_if(self, key: str, data: bytes, version: str | None) -> None:
        condition: dict[str, Any] = {"IfMatch": version} if version else {"IfNoneMatch": "*"}
        with _translated(_LOST_RACE, Conflict(f"{key} was changed by another writer.")):
            self.client.put_object(Bucket=self.bucket, Key=key, Body=data, **condition)

    def put_file(self, key: str, path: Path) -> None:
        self.client.upload_file(str(path), self.bucket, key)

    def local_path(self, key: str) -> Path:
        path = inside(self._copies, key)
        if not path.is_file():
            response = self._open(key)
            self._make_room(response["ContentLength"], beside=inside(self._copies, _owner(key)))
            with replacing(path) as file:
                copyfileobj(response["Body"], file)
        return path

    def _make_room(self, size: int, beside: Path) -> None:
        """A warm Lambda serves many shops, so other shops' copies go when its disk fills."""
        self._copies.mkdir(parents=True, exist_ok=True)
        if _has_room(self._copies, size):
            return
        others = (p for p in self._copies.rglob("*") if p.is_file() and beside not in p.parents)
        for path in sorted(others, key=lambda p: p.stat().st_mtime):
            path.unlink()
            if _has_room(self._copies, size):
                return

    def _list(self, prefix: str, delimiter: str = "") -> Iterator[Any]:
        pages = self.client.get_paginator("list_objects_v2")
        return iter(pages.paginate(Bucket=self.bucket, Prefix=prefix, Delimiter=delimiter))

    def keys(self, prefix: str) -> list[str]:
        return [item["Key"] for page in self._list(prefix) for item in page.get("Contents", [])]

    def folders(self, prefix: str) -> list[str]:
        found = (p for page in self._list(prefix, "/") for p in page.get("CommonPrefixes", []))
        return [p["Prefix"].removeprefix(prefix).rstrip("/") for p in found]

    def delete(self, key: str) -> None:
        self.client.delete_object(Bucket=self.bucket, Key=key)
        inside(self._copies, key).unlink(missing_ok=True)

    def delete_all(self, prefix: str) -> None:
        for page in self._list(prefix):
            keys: list[Any] = [{"Key": item["Key"]} for item in page.get("Contents", [])]
            if keys:
                done = self.client.delete_objects(Bucket=self.bucket, Delete={"Objects": keys})
                if done.get("Errors"):
                    raise OSError(f"S3 kept {len(done['Errors'])} objects under {prefix}.")
        for path in inside(self._copies, prefix).rglob("*"):
            if path.is_file():
                path.unlink()


def _owner(key: str) -> str:
    return "/".join(key.split("/")[:2])


def _has_room(folder: Path, size: int) -> bool:
    usage = disk_usage(folder)
    return usage.free - size > min(usage.total // 4, 2**30)  # the rest is DuckDB's to spill into
