"""The caller's shop: what it holds, its settings, and exporting or deleting it."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import Field, StringConstraints

from insight_agents.api import overview
from insight_agents.api.requests import Body
from insight_agents.api.routes.common import JobStatus, Key, Who, status_of
from insight_agents.api.scorecard import Scorecard, scorecard
from insight_agents.api.tidy import erase_shop, tidy_shop
from insight_agents.augmenter import calendar, periods
from insight_agents.domain.base import Model
from insight_agents.domain.catalogue import Catalogue, ShopSettings
from insight_agents.domain.plan import Period
from insight_agents.errors import InvalidInput

router = APIRouter(tags=["Shop"])

Words = Annotated[str, Query(max_length=500)]
Short = Annotated[str, StringConstraints(min_length=1, max_length=254)]


class SettingsChange(Body):
    """Only the fields that are sent change. Null clears the currency or the time zone."""

    currency: Short | None = None
    timezone: Short | None = None
    week_start: int = Field(default=0, ge=0, le=6)
    rates: dict[Short, Annotated[float, Field(gt=0, lt=1e9)]] = Field(default={}, max_length=50)
    leave_out: list[Short] = Field(default=[], max_length=200)
    lead_time_days: int = Field(default=14, ge=0, le=365)
    share_benchmarks: bool = False
    report_emails: list[Short] = Field(default=[], max_length=10)


class Resolved(Model):
    period: Period | None = Field(description="Null for all the data.")
    previous: Period | None = None
    year_earlier: Period | None = None


@router.get("/shop")
def get_shop(caller: Who) -> overview.Overview:
    """What is loaded, the metrics and dimensions on offer, and questions to start with."""
    tidy_shop(caller.deps, caller.shop)
    return overview.describe_shop(caller)


@router.patch("/shop/settings")
def change_settings(body: SettingsChange, caller: Who) -> ShopSettings:
    changes: dict[str, Any] = body.model_dump(exclude_unset=True)
    caller.deps.shops.configure(caller.shop, **changes)
    return caller.deps.shops.catalogue(caller.shop).settings


@router.post("/shop/exports", status_code=202)
def export_shop(caller: Who, key: Key = None) -> JobStatus:
    """Makes a zip of the loaded data as CSV, with conversations, reports and settings."""
    tidy_shop(caller.deps, caller.shop)
    return status_of(caller.start("export", {}, key), caller)


@router.delete("/shop", status_code=204)
def delete_shop(
    confirm: Annotated[str, Query(description="The shop's name.")], caller: Who
) -> None:
    """Removes everything that is stored for the shop."""
    if confirm != caller.shop:
        raise InvalidInput(f"To delete this shop's data, confirm with its name: {caller.shop}.")
    erase_shop(caller.deps, caller.shop)


@router.get("/catalogue")
def get_catalogue(caller: Who) -> Catalogue:
    return overview.catalogue_of(caller)


@router.get("/catalogue/members")
def find_members(dimension: Words, caller: Who, contains: Words = "") -> list[str]:
    """Up to 50 exact names for a plan's filters, largest first."""
    return overview.members_containing(caller, dimension, contains)


@router.get("/periods")
def resolve_period(words: Words, caller: Who) -> Resolved:
    """The dates that words such as "last month" mean for this shop today."""
    if periods.is_all_time(words):
        return Resolved(period=None)
    settings = overview.catalogue_of(caller).settings
    period = periods.resolve(words, calendar.today_in(settings.timezone), settings.week_start)
    if period is None:
        raise InvalidInput(f"“{words}” is not a period. Try “last month” or “1 to 15 March”.")
    if period.start == calendar.EARLIEST:
        return Resolved(period=period)
    return Resolved(
        period=period,
        previous=calendar.previous(period),
        year_earlier=calendar.year_earlier(period),
    )


@router.get("/scorecard")
def get_scorecard(caller: Who) -> Scorecard:
    """The latest four loaded weeks against the four before, and what changed."""
    return scorecard(caller, overview.catalogue_of(caller))
