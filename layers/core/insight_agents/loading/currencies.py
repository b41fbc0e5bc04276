"""The signs that stand for currencies, and Amazon's marketplaces."""

import re
from dataclasses import dataclass

# fmt: off
CODES = [
    "USD", "EUR", "GBP", "JPY", "CAD", "AUD", "NZD", "MXN", "BRL", "INR", "AED", "SAR", "SGD",
    "HKD", "CNY", "CHF", "SEK", "NOK", "DKK", "PLN", "CZK", "HUF", "RON", "TRY", "ZAR", "EGP",
    "ILS", "KRW", "THB", "VND", "IDR", "MYR", "PHP", "TWD", "PKR", "BDT", "LKR", "NGN", "KES",
    "GHS", "MAD", "RUB", "UAH", "ARS", "CLP", "COP", "PEN", "QAR", "KWD", "BHD", "OMR", "ISK",
]
SIGNS = {
    "US$": "USD", "CA$": "CAD", "C$": "CAD", "CDN$": "CAD", "AU$": "AUD", "A$": "AUD",
    "NZ$": "NZD", "MX$": "MXN", "R$": "BRL", "S$": "SGD", "HK$": "HKD", "NT$": "TWD", "$": "USD",
    "€": "EUR", "£": "GBP", "E£": "EGP", "¥": "JPY", "￥": "JPY", "JP¥": "JPY", "円": "JPY",
    "CN¥": "CNY", "元": "CNY", "₹": "INR", "RS.": "INR", "RS": "INR", "₨": "PKR", "৳": "BDT",
    "₩": "KRW", "₺": "TRY", "TL": "TRY", "₽": "RUB", "₴": "UAH", "₪": "ILS", "₫": "VND",
    "฿": "THB", "₱": "PHP", "₦": "NGN", "ZŁ": "PLN", "KČ": "CZK", "FT": "HUF", "LEI": "RON",
    "RM": "MYR", "RP": "IDR", "KSH": "KES", "د.إ": "AED", "KR.": "DKK", "KR": "SEK", "R": "ZAR",
    "AU $": "AUD", "C $": "CAD", "US $": "USD",
}
# fmt: on
_SHARED = {
    "$": "USD CAD AUD NZD MXN SGD HKD TWD ARS CLP COP",
    "¥": "JPY CNY",
    "￥": "JPY CNY",
    "KR": "SEK NOK DKK ISK",
    "KR.": "SEK NOK DKK ISK",
    "RS": "INR PKR LKR NPR",
    "RS.": "INR PKR LKR NPR",
    "₨": "INR PKR LKR NPR",
}
SIGN = "|".join(
    sign.replace("$", r"\$").replace(".", r"\.")
    for sign in sorted([*SIGNS, *CODES], key=len, reverse=True)
)
"""A pattern for any of them, in capitals, that both Python and DuckDB read."""


def meant_by(sign: str, own: str | None = None) -> str | None:
    """A sign that several currencies share means the shop's own, if that is one of them."""
    sign = sign.strip().upper()
    if own and own in _SHARED.get(sign, ""):
        return own
    return sign if sign in CODES else SIGNS.get(sign)


def named_in(words: str, own: str | None = None) -> str | None:
    """The currency that a header or a preamble speaks of."""
    for word in re.findall(
        r"(?<![A-Za-z])[A-Z]{0,3}\$|(?<![A-Za-z])[A-Z]{3}(?![A-Za-z])|[€£¥円₹]", words
    ):
        if code := meant_by(word, own):
            return code
    return "EUR" if re.search(r"\beuros?\b", words, re.IGNORECASE) else None


@dataclass(frozen=True)
class Marketplace:
    name: str
    currency: str
    zone: str
    id: str


PACIFIC = "America/Los_Angeles"
MARKETPLACES = {
    market.name.lower(): market
    for market in (
        Marketplace("Amazon.com", "USD", PACIFIC, "ATVPDKIKX0DER"),
        Marketplace("Amazon.ca", "CAD", PACIFIC, "A2EUQ1WTGCTBG2"),
        Marketplace("Amazon.com.mx", "MXN", PACIFIC, "A1AM78C64UM0Y8"),
        Marketplace("Amazon.com.br", "BRL", "America/Sao_Paulo", "A2Q3Y263D00KWC"),
        Marketplace("Amazon.co.uk", "GBP", "Europe/London", "A1F83G8C2ARO7P"),
        Marketplace("Amazon.de", "EUR", "Europe/Berlin", "A1PA6795UKMFR9"),
        Marketplace("Amazon.fr", "EUR", "Europe/Paris", "A13V1IB3VIYZZH"),
        Marketplace("Amazon.it", "EUR", "Europe/Rome", "APJ6JRA9NG5V4"),
        Marketplace("Amazon.es", "EUR", "Europe/Madrid", "A1RKKUPIHCS9HS"),
        Marketplace("Amazon.nl", "EUR", "Europe/Amsterdam", "A1805IZSGTT6HS"),
        Marketplace("Amazon.com.be", "EUR", "Europe/Brussels", "AMEN7PMS3EDWL"),
        Marketplace("Amazon.ie", "EUR", "Europe/Dublin", "A28R8C7NBKEWEA"),
        Marketplace("Amazon.se", "SEK", "Europe/Stockholm", "A2NODRKZP88ZB9"),
        Marketplace("Amazon.pl", "PLN", "Europe/Warsaw", "A1C3SOZRARQ6R3"),
        Marketplace("Amazon.com.tr", "TRY", "Europe/Istanbul", "A33AVAJ2PDY3EV"),
        Marketplace("Amazon.ae", "AED", "Asia/Dubai", "A2VIGQ35RCS4UG"),
        Marketplace("Amazon.sa", "SAR", "Asia/Riyadh", "A17E79C6D8DWNP"),
        Marketplace("Amazon.eg", "EGP", "Africa/Cairo", "ARBP9OOSHTCHU"),
        Marketplace("Amazon.in", "INR", "Asia/Kolkata", "A21TJRUUN4KGV"),
        Marketplace("Amazon.co.jp", "JPY", "Asia/Tokyo", "A1VC38T7YXB528"),
        Marketplace("Amazon.sg", "SGD", "Asia/Singapore", "A19VAU5U5O7RUS"),
        Marketplace("Amazon.com.au", "AUD", "Australia/Sydney", "A39IBJ37TRP1C6"),
    )
}
MARKETPLACES["amazon.jp"] = MARKETPLACES["amazon.co.jp"]


def marketplace_for(currency: str | None) -> Marketplace | None:
    """For the euro, one that stands for them all."""
    found = next((m for m in MARKETPLACES.values() if m.currency == currency), None)
    return Marketplace("Amazon", "EUR", found.zone, "") if found and currency == "EUR" else found
