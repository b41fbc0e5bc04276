"""Files of cases: one JSON object a line."""

from datetime import date
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ValidationError, model_validator

from insight_agents.domain.answer import Route
from insight_agents.errors import InvalidInput

OWN_CASES = Path(__file__).with_name("questions.jsonl")


class Case(BaseModel):
    """A conversation with the rows that its last answer must hold, or a text with a label."""

    id: str = ""
    turns: list[str] = []
    text: str | None = None
    label: Route | Literal["out"] | None = None
    route: Route | None = None
    status: Literal["answered", "declined"] = "answered"
    match: Literal["contains", "ranked", "all"] = "contains"
    rows: list[list[str | float]] | None = None
    shop: str | None = None
    files: list[str] = []
    load_args: list[str] = []
    today: date | None = None

    @model_validator(mode="after")
    def _one_shape(self) -> Self:
        self.turns = self.turns or ([self.text] if self.text else [])
        self.label = self.label or self.route
        if not self.turns:
            raise ValueError("a case needs `turns` or `text`")
        return self


def read_cases(path: Path) -> list[Case]:
    cases = []
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        if not line.strip():
            continue
        try:
            case = Case.model_validate_json(line.removeprefix(b"\xef\xbb\xbf"))
        except ValidationError as error:
            first = error.errors()[0]
            field = ".".join(map(str, first["loc"][:1]))
            raise InvalidInput(f"{path.name}, line {number}: {field} {first['msg']}") from error
        case.files = [str(path.parent / name) for name in case.files]
        cases.append(case)
    if not cases:
        raise InvalidInput(f"{path.name} holds no cases.")
    return cases
