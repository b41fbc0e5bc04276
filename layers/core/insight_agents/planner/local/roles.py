"""What the tagger is told about each word, and what it may answer."""

from collections.abc import Collection, Iterable, Sequence

from insight_agents.planner.local.vocabulary import Senses, Vocabulary

ROLES = (
    "filler",  # holds the question together: "what were my"
    "aside",  # chat around the question: "my accountant is asking"
    "unknown",  # meaningful, but nothing that a plan can say
    "judgement",  # asks for a cause or an opinion
    "metric",
    "verb",
    "money",
    "dimension",
    "member",
    "period",
    "number",
    "high",
    "low",
    "change",
    "versus",
    "not",
    "share",
    "statistic",
    "count",
    "test",
    "ordinal",
    "reference",
    "contains",
    "band",
    "running",
    "sort",
    "edit",
)
OPERATIONS = ("figures", "edit", "judgement", "off_topic")
"""A whole request for numbers, a change to the last one, an opinion, or none of our business."""


def hints(
    texts: Sequence[str],
    vocabulary: Vocabulary,
    members: Iterable[tuple[int, int]],
    name_words: Collection[int],
) -> list[str | None]:
    """For each word, the role of the longest known phrase over it.

    `members` are the stretches that spell a member's whole name, and `name_words` the positions
    of words that occur in any name.
    """
    found: list[str | None] = [
        "name_word" if at in name_words else None for at in range(len(texts))
    ]
    lengths = [0] * len(texts)
    for start, end, senses in vocabulary.matches(texts):
        hint = _hint(senses)
        for at in range(start, end):
            if end - start > lengths[at]:
                found[at], lengths[at] = hint, end - start
    for start, end in members:
        for at in range(start, end):
            if end - start >= lengths[at]:
                found[at] = "name" if end - start > lengths[at] else "name_or_phrase"
                lengths[at] = end - start + 1
    return found


def _hint(senses: Senses) -> str:
    if {"metric", "dimension"} <= senses.keys():
        return "entity"
    if "alias" in senses or senses.keys() == {"blank"}:
        return "name"
    return "filler" if senses.keys() == {"time", "filler"} else next(iter(senses))
