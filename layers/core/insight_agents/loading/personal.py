"""Keeps emails, phone numbers and street addresses out of what is stored."""

import re

from insight_agents.loading.tables import plain
from insight_agents.shops.sql import text

EMAIL = r"[^\s@<>(),;:]+@[^\s@<>(),;:]+\.[A-Za-z]{2,}"
_PHONE = (
    r"\+\d[\d ().-]{7,16}\d|\(?\b\d{3}\)?[ .-]\d{3}[ .-]\d{4}\b|"
    r"\b0\d{2,4}[ -]\d{3,4}[ -]?\d{3,4}\b"
)
_STREET = (
    r"\b\d+\w? [\w .'-]+ (?:street|st|road|rd|avenue|ave|lane|ln|drive|dr|boulevard|blvd|way|"
    r"court|ct|close|place|terrace)\b\.?(?:$|,| apt| suite| unit)|"
    r"\w*(?:stra(?:ß|ss)e|str\.|weg|gasse) \d+|^\d+,? (?:rue|avenue|boulevard) |^p\.? ?o\.? box \d"
)
_CONTENT = re.compile(f"{EMAIL}|{_PHONE}|{_STREET}", re.IGNORECASE)
_HEADER = re.compile(
    r"email|^mail$|courriel|correo|(?<!head)(?<!smart)(?<!ear)(?<!micro)phone(?!model|case|type|brand)|"
    r"^tel(?:no|number)?$|telefon|mobile(?:no|number)?$|^cell$|whatsapp|^fax|contact(?:no|number)?$|"
    r"a?ddress(?!.*(?:city|state|country|region|province))|^addr\d?$|street|strasse|adresse|"
    r"anschrift|direccion|indirizzo|住所|電話|メール|iban|cardnumber|creditcard$|ssn$|passport|"
    r"birth|^dob$|latitude|longitude|^lat$|^lo?ng?$"
)
_FREE_TEXT = re.compile(
    r"notes?$|comments?$|message$|remarks?$|instructions?$|memo$|review(?:text)?$|personali[sz]ation"
)


def is_personal(header: str, values: list[str]) -> bool:
    distinct = list(dict.fromkeys(values))[:300]
    contacts = sum(bool(_CONTENT.search(value[:300])) for value in distinct)
    return bool(_HEADER.search(plain(header))) or contacts > len(distinct) / 5


def is_free_text(header: str) -> bool:
    """Buyers write their numbers and addresses into these."""
    return bool(_FREE_TEXT.search(plain(header)))


def scrubbed(cell: str | None) -> str:
    """SQL for a cell of unknown meaning, without any phone number or address in it."""
    return f"regexp_replace({cell}, {text(f'(?i){_PHONE}|{_STREET}')}, '[hidden]', 'g')"


def masked(cell: str) -> str:
    """SQL for a cell without any email address that has strayed into it."""
    hidden = f"regexp_replace({cell}, {text(EMAIL)}, '[email]', 'g')"
    return f"CASE WHEN contains({cell}, '@') THEN {hidden} ELSE {cell} END"


def pseudonym(cell: str, salt: str) -> str:
    """SQL for a stable stand-in, which tells customers apart without saying how to reach them."""
    return f"'Customer ' || upper(sha256({text(salt)} || lower({cell}))[:10])"
