"""The names of countries, states and provinces, so that `CA` and `California` are one place."""

from functools import cache
from importlib.resources import files

_STATES = {
    "United States": "AL Alabama, AK Alaska, AZ Arizona, AR Arkansas, CA California, CO Colorado, "
    "CT Connecticut, DE Delaware, DC District of Columbia, FL Florida, GA Georgia, HI Hawaii, "
    "ID Idaho, IL Illinois, IN Indiana, IA Iowa, KS Kansas, KY Kentucky, LA Louisiana, ME Maine, "
    "MD Maryland, MA Massachusetts, MI Michigan, MN Minnesota, MS Mississippi, MO Missouri, "
    "MT Montana, NE Nebraska, NV Nevada, NH New Hampshire, NJ New Jersey, NM New Mexico, "
    "NY New York, NC North Carolina, ND North Dakota, OH Ohio, OK Oklahoma, OR Oregon, "
    "PA Pennsylvania, RI Rhode Island, SC South Carolina, SD South Dakota, TN Tennessee, TX Texas, "
    "UT Utah, VT Vermont, VA Virginia, WA Washington, WV West Virginia, WI Wisconsin, WY Wyoming, "
    "PR Puerto Rico, GU Guam, VI Virgin Islands, AS American Samoa, MP Northern Mariana Islands",
    "Canada": "AB Alberta, BC British Columbia, MB Manitoba, NB New Brunswick, "
    "NL Newfoundland and Labrador, NS Nova Scotia, NT Northwest Territories, NU Nunavut, "
    "ON Ontario, PE Prince Edward Island, QC Quebec, SK Saskatchewan, YT Yukon",
    "Australia": "NSW New South Wales, VIC Victoria, QLD Queensland, WA Western Australia, "
    "SA South Australia, TAS Tasmania, NT Northern Territory, ACT Australian Capital Territory",
}
_OTHER_NAMES = {
    "California": "Calif, Cali",
    "Florida": "Fla",
    "Massachusetts": "Mass",
    "Pennsylvania": "Penn, Penna",
    "Illinois": "Ill",
    "Michigan": "Mich",
    "Connecticut": "Conn",
    "Tennessee": "Tenn",
    "Texas": "Tex",
    "District of Columbia": "Washington DC",
    "Quebec": "Québec, PQ",
    "Ontario": "Ont",
    "Newfoundland and Labrador": "Newfoundland",
    "United States": "USA, United States of America, America",
    "United Kingdom": "UK, GBR, Great Britain, Britain",
    "Ireland": "EIRE, Éire, Republic of Ireland, IRL",
    "Germany": "Deutschland, DEU",
    "Netherlands": "The Netherlands, Holland, Nederland, NLD",
    "South Africa": "RSA",
    "United Arab Emirates": "UAE",
    "Czech Republic": "Czechia",
    "Spain": "España, ESP",
    "Italy": "Italia, ITA",
    "France": "FRA",
    "Canada": "CAN",
    "Australia": "AUS",
    "Austria": "Österreich",
    "Switzerland": "Schweiz, Suisse",
    "Turkey": "Türkiye",
    "Japan": "JPN, 日本",
}
# The time zone database shortens these to fit a menu.
_RENAMED = {
    "GB": "United Kingdom",
    "KR": "South Korea",
    "KP": "North Korea",
    "AS": "American Samoa",
    "WS": "Samoa",
    "MM": "Myanmar",
}


def canonical(dimension: str, name: str) -> str:
    """The usual name of a country or state, or the name as given when it is not known."""
    return find(dimension, name) or name


def find(dimension: str, name: str, country: str | None = None) -> str | None:
    """A state's code means what it does in `country`; without one, North America comes first."""
    if dimension != "state":
        return _countries().get(_plain(name)) if dimension == "country" else None
    within = canonical("country", country) if country else None
    lands = [within] if within and within not in ("Puerto Rico", "Guam") else list(_STATES)
    return next(filter(None, (_states(land).get(_plain(name)) for land in lands)), None)


def is_short(dimension: str, name: str, usual: str) -> bool:
    """Whether the usual name is better to show. A country's nickname is the seller's choice."""
    return dimension == "state" or len(_plain(name)) == 2 or _plain(name) == _plain(usual)


def aliases(dimension: str, name: str) -> list[str]:
    """The other ways to write a place: its usual name, its code and its nicknames."""
    usual = canonical(dimension, name)
    if dimension == "country":
        codes = _country_codes()
    elif dimension == "state":
        codes = [pair for land in _STATES for pair in _state_codes(land)]
    else:
        return []
    own = [code for code, place in codes if place == usual]
    return [other for other in [usual, *own, *_nicknames(usual)] if own and other != name]


def _plain(name: str) -> str:
    return "".join(name.replace(".", "").replace("&", "and").casefold().split())


def _nicknames(name: str) -> list[str]:
    return _OTHER_NAMES[name].split(", ") if name in _OTHER_NAMES else []


def _spellings(codes: list[tuple[str, str]]) -> dict[str, str]:
    return {_plain(way): name for code, name in codes for way in (code, name, *_nicknames(name))}


def _state_codes(country: str) -> list[tuple[str, str]]:
    entries = (entry.partition(" ") for entry in _STATES.get(country, "").split(", "))
    return [(code, name) for code, _, name in entries if name]


@cache
def _states(country: str) -> dict[str, str]:
    return _spellings(_state_codes(country))


@cache
def _country_codes() -> list[tuple[str, str]]:
    table = files("tzdata").joinpath("zoneinfo/iso3166.tab").read_text("utf-8")
    rows = (line.split("\t") for line in table.splitlines() if not line.startswith("#"))
    return [(code, _RENAMED.get(code, name.replace("&", "and"))) for code, name in rows]


@cache
def _countries() -> dict[str, str]:
    return _spellings(_country_codes())
