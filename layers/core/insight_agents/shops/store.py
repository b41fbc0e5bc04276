"""Reads and changes what is stored about shops. Needs no DuckDB."""

import json
import random
import secrets
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Any

from insight_agents.domain.catalogue import Catalogue
from insight_agents.errors import Conflict, InsightError, NotFound
from insight_agents.ports.objects import Objects
from insight_agents.shops.manifest import FORMAT, History, Load, Manifest
from insight_agents.shops.names import check_name, is_name

_ATTEMPTS = 30
_READERS_END = timedelta(minutes=30)
_LOADS_END = timedelta(days=1)


class ShopStore:
    def __init__(self, objects: Objects) -> None:
        self.objects = objects
        self._members = lru_cache(maxsize=64)(self._read_members)

    def names(self) -> list[str]:
        return [name for name in self.objects.folders("shops/") if self.exists(name)]

    def exists(self, shop: str) -> bool:
        return is_name(shop) and self._read(shop) is not None

    def manifest(self, shop: str) -> Manifest:
        if (found := self._read(shop)) is None:
            raise NotFound(f"The shop {shop!r} has no data yet. Load a file into it first.")
        return _parsed(found[0])

    def catalogue(self, shop: str) -> Catalogue:
        """Shared between callers, so not to be changed."""
        return self.manifest(shop).catalogue

    def members(self, catalogue: Catalogue, dimension: str) -> list[str]:
        """A dimension's names, largest first. Shared between callers, so not to be changed."""
        known = catalogue.dimension(dimension)
        if known is None or known.count <= len(known.examples):
            return known.examples if known else []
        key = self.manifest(catalogue.shop).members.get(dimension)
        left_out = catalogue.settings.leave_out if dimension in ("product", "sku") else []
        return self._members(key, tuple(left_out)) if key else known.examples

    def _read_members(self, key: str, left_out: tuple[str, ...]) -> list[str]:
        names = self.objects.get(key).decode().split("\n")
        codes = {code.casefold() for code in left_out}
        return [name for name in names if name.casefold() not in codes] if codes else names

    def history(self, shop: str) -> History:
        """An empty one for a shop that does not exist yet."""
        return self._history(self._read(shop))

    def loads(self, shop: str) -> list[Load]:
        """Oldest first."""
        return History.model_validate_json(self.objects.get(self.manifest(shop).history)).loads

    def configure(self, shop: str, **changes: Any) -> None:
        from insight_agents.shops.settings import changed

        def apply(history: History) -> bool:
            history.settings = changed(history.settings, changes)
            return True

        self.change(shop, apply)

    def delete(self, shop: str) -> None:
        self.objects.delete(_manifest_key(shop))  # first, so that no reader sees half a shop
        self.objects.delete_all(f"shops/{shop}/")

    def new_key(self, shop: str, suffix: str) -> str:
        """A name for a file that will never be rewritten. It tells when the file was made."""
        return f"{_data(shop)}{int(time.time())}-{secrets.token_hex(8)}{suffix}"

    def change(self, shop: str, apply: Callable[[History], bool]) -> None:
        """Edits the history and swaps the manifest, starting again if another writer came first.

        `apply` says whether it changed anything.
        """
        from insight_agents.shops.views import describe

        for attempt in range(_ATTEMPTS):
            found = self._read(shop)
            history = self._history(found)
            before = history.files() | ({_parsed(found[0]).history} if found else set())
            if not apply(history):
                return
            now = datetime.now(UTC)
            due = {key for key, since in history.retired.items() if now - since > _READERS_END}
            history.retired = {k: since for k, since in history.retired.items() if k not in due}
            history.retired |= dict.fromkeys(before - history.files(), now)
            catalogue, views = describe(shop, secrets.token_hex(8), history)
            manifest = Manifest(
                catalogue=catalogue,
                views=views,
                members={name: members.file for name, members in history.members.items()},
                history=self.new_key(shop, ".json"),
            )
            self.objects.put(manifest.history, history.model_dump_json().encode())
            data = manifest.model_dump_json().encode()
            try:
                self.objects.put_if(_manifest_key(shop), data, found[1] if found else None)
            except Conflict:
                time.sleep(random.uniform(0, 0.02 * (attempt + 1)))
            else:
                self._sweep(shop, history, due)
                return
        raise Conflict(f"The shop {shop!r} kept changing meanwhile. Please try again.")

    def _sweep(self, shop: str, history: History, due: set[str]) -> None:
        """Removes files that readers have finished with, and those that a killed load left."""
        abandoned = f"{_data(shop)}{int(time.time() - _LOADS_END.total_seconds())}"
        old = {key for key in self.objects.keys(_data(shop)) if key < abandoned}
        for key in (old | due) - history.files() - set(history.retired):
            self.objects.delete(key)

    def _read(self, shop: str) -> tuple[bytes, str] | None:
        try:
            return self.objects.get_versioned(_manifest_key(shop))
        except NotFound:
            return None

    def _history(self, found: tuple[bytes, str] | None) -> History:
        if found is None:
            return History(salt=secrets.token_hex(16))
        return History.model_validate_json(self.objects.get(_parsed(found[0]).history))


def _manifest_key(shop: str) -> str:
    return f"shops/{check_name(shop)}/manifest.json"


def _data(shop: str) -> str:
    return f"shops/{check_name(shop)}/data/"


@lru_cache(maxsize=32)
def _parsed(data: bytes) -> Manifest:
    try:
        stored = json.loads(data)
        if stored["format"] != FORMAT:
            raise InsightError(
                f"This shop is stored in format {stored['format']}, and this version reads "
                f"format {FORMAT}. Upgrade, or delete the shop and load its files again."
            )
        return Manifest.model_validate(stored)
    except (ValueError, KeyError, TypeError) as error:
        raise InsightError(
            "This shop's manifest is damaged. Delete the shop and load its files again."
        ) from error
