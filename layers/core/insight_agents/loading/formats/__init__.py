"""The exports that are recognised without being named. The first that fits a header is used."""

from insight_agents.loading.formats import amazon_business

FORMATS = (*amazon_business.FORMATS,)
