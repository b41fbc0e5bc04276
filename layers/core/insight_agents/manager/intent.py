"""The one pass of the encoder that the gate and the router share."""

from functools import lru_cache

from insight_agents.encoder.runtime import Encoder, Reading, load
from insight_agents.settings import Settings

ADAPTER = "intent"


def encoder(settings: Settings) -> Encoder:
    return load(ADAPTER, settings)


def words_of(text: str) -> list[str]:
    """Closing punctuation is dropped: it says how someone types, not what they ask."""
    return text.strip().rstrip("?!. ").split()


@lru_cache(maxsize=32)
def read(text: str, model: Encoder) -> Reading:
    return model.read(words_of(text))
