"""Checks a shop's settings, and words what is wrong with them."""

import math
import re
from typing import Any
from zoneinfo import available_timezones

from pydantic import ValidationError

from insight_agents.domain.catalogue import ShopSettings
from insight_agents.errors import InvalidInput

_EMAIL = re.compile(r"[^@\s,;<>]+@[^@\s,;<>]+\.[^@\s,;<>]+")


def currency_code(code: str) -> str:
    if not re.fullmatch("[A-Za-z]{3}", code.strip()):
        raise ValueError(f"{code[:20]!r} is not a currency. Give its code, such as USD or EUR.")
    return code.strip().upper()


def zone_name(name: str) -> str:
    wanted = name.strip().casefold().replace(" ", "_")
    found = next((zone for zone in available_timezones() if zone.casefold() == wanted), None)
    if found is None or found in ("localtime", "Factory"):
        raise ValueError(f"{name[:60]!r} is not a time zone. Give a name such as Europe/London.")
    return found


def first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    if fault["type"] == "value_error":
        return fault["msg"].removeprefix("Value error, ")
    return f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}."


def changed(settings: ShopSettings, changes: dict[str, Any]) -> ShopSettings:
    try:
        new = ShopSettings.model_validate(settings.model_dump() | changes)
        _check(new)
    except ValidationError as error:
        raise InvalidInput(first_fault(error)) from error
    except ValueError as error:
        raise InvalidInput(str(error)) from error
    if new.currency != settings.currency and new.rates and "rates" not in changes:
        raise InvalidInput(f"The rates are into {settings.currency}. Change or clear them too.")
    return new


def _check(settings: ShopSettings) -> None:
    settings.currency = currency_code(settings.currency) if settings.currency else None
    settings.timezone = zone_name(settings.timezone) if settings.timezone else None
    settings.rates = {currency_code(code): rate for code, rate in settings.rates.items()}
    settings.leave_out = list(dict.fromkeys(filter(None, map(str.strip, settings.leave_out))))
    if settings.rates and not settings.currency:
        raise ValueError("Rates need the shop's own currency to be set.")
    if settings.currency in settings.rates:
        raise ValueError(f"{settings.currency} is the shop's own currency, so it takes no rate.")
    if not all(math.isfinite(rate) and 1e-9 <= rate < 1e9 for rate in settings.rates.values()):
        raise ValueError("A rate must be a positive number.")
    if settings.week_start not in range(7):
        raise ValueError("The week must start on a day from 0 (Monday) to 6 (Sunday).")
    if settings.lead_time_days not in range(366):
        raise ValueError("The lead time must be from 0 to 365 days.")
    for address in settings.report_emails:
        if not _EMAIL.fullmatch(address):
            raise ValueError(f"{address[:80]!r} is not an email address.")
