"""The one place that chooses adapters: for the laptop, for Lambda and for tests."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, cached_property
from typing import TYPE_CHECKING

from insight_agents.ports.objects import FolderObjects, Objects
from insight_agents.ports.records import Records, SqliteRecords
from insight_agents.settings import Settings

if TYPE_CHECKING:
    from insight_agents.ports.llm import Llm
    from insight_agents.shops.store import ShopStore


class Deps:
    """Adapters, each made on first use. A test assigns a fake to the attribute."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)

    @cached_property
    def objects(self) -> Objects:
        if self.settings.bucket:
            import boto3

            from insight_agents.ports.s3 import S3Objects

            return S3Objects(boto3.client("s3"), self.settings.bucket, self.settings.home / "s3")
        return FolderObjects(self.settings.home)

    @cached_property
    def records(self) -> Records:
        if self.settings.table:
            import boto3

            from insight_agents.ports.dynamodb import DynamoRecords

            return DynamoRecords(boto3.client("dynamodb"), self.settings.table)
        return SqliteRecords(self.settings.home / "records.sqlite")

    @cached_property
    def shops(self) -> "ShopStore":
        from insight_agents.shops.store import ShopStore

        return ShopStore(self.objects)

    @cached_property
    def llm(self) -> "Llm | None":
        if self.settings.llm == "none":
            return None
        from insight_agents.llm.connect import connect

        return connect(self.settings)


_chosen: ContextVar[Deps | None] = ContextVar("deps", default=None)


def current() -> Deps:
    """This process's adapters, kept so that warm starts reuse the clients."""
    return _chosen.get() or _from_environment()


@contextmanager
def using(deps: Deps) -> Iterator[None]:
    """Gives these adapters to the handlers that run in this thread."""
    token = _chosen.set(deps)
    try:
        yield
    finally:
        _chosen.reset(token)


@cache
def _from_environment() -> Deps:
    return Deps(Settings())
