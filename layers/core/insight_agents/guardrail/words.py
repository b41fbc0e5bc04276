"""The English that the fact check reads."""

from insight_agents.domain.metrics import METRICS


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


METRIC_OF = {
    phrase.strip().lower(): metric.name
    for metric in METRICS.values()
    for phrase in (metric.label, metric.name.replace("_", " "), *metric.synonyms.split(","))
    if phrase.strip()
} | {
    "unit": "units",
    "price": "asp",
    "profits": "profit",
    "margins": "margin",
    "profitable": "profit",
}

ROSE = _set("""rose risen rising grew grown growing increased increasing climbed climbing gained
    jumped surged soared spiked up recovered rebounded expanded""")
FELL = _set("""fell fallen falling dropped dropping declined declining decreased decreasing shrank
    shrunk shrinking slipped slid dipped plunged tumbled slumped sank down contracted""")
"""These assert a movement, with or without a figure."""

UP = ROSE | _set("""rise rises grow grows growth increase increases gain gains jump higher more
    above added adding uplift lift lifted raised boosted""")
DOWN = FELL | _set("""fall falls drop drops decline declines decrease decreases dip lower less fewer
    below reduced reduction cut shortfall subtracted off""")
BETTER = _set("improved improving improvement better strengthened")
WORSE = _set("worsened worsening worse weakened deteriorated")
LOSS = _set("lost loss losses losing lose loses negative minus cost costing")
FLAT = _set("flat unchanged")

HIGHEST = _set("best top highest largest biggest strongest leader leads led peak peaked")
LOWEST = _set("worst bottom lowest smallest weakest")
NOT_FIRST = _set("second third fourth fifth next other among another one followed also by")
AHEAD = _set("ahead outsold beat outperformed exceeded topped overtook")
BEHIND = _set("behind trailed lagged")

NEGATIONS = _set("not never no neither nor didn't wasn't weren't isn't aren't hasn't haven't")
HEDGES = _set("about around roughly nearly almost approximately just only a an the its your some")
TOTALS = _set("total overall all altogether whole shop business")
MEANS = _set("average averaged averaging averages mean median typical typically")
CAUSAL = _set("because due driven drove cause caused causing reason responsible blame culprit")
SUPPOSING = _set("if whether check watch")
QUALIFIERS = {
    "range": _set("range low high between quartile"),
    "break-even": _set("break breakeven"),
    "usual": _set("usual usually normal normally typical typically median benchmark peers"),
    "expected": _set("expected expect expects forecast projected should would will course"),
}
"""What marks a figure as something other than what happened. The first that fits a label counts."""
SAME = {
    word: group.split()[0]
    for group in (
        "average averaged mean avg",
        "lowest low min minimum",
        "highest high max maximum",
        "correlation r",
    )
    for word in group.split()
}
PRONOUNS = _set("it its they their")
LINKS = _set("for in from at by on during")
"""Tie a figure to the name or date just after it: "$90 in the West"."""
AGAINST = _set("from against than versus vs compared over since")
EARLIER = AGAINST | _set("previous previously prior earlier before ago last baseline")
BREAKS = _set("""and but while whereas though although because driven due mostly mainly largely as
    with followed ahead behind versus vs against compared which so then""")

NUMBER_WORDS = _set("""zero one two three four five six seven eight nine ten eleven twelve thirteen
    fourteen fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy
    eighty ninety hundred hundreds thousand thousands million millions billion billions dozen
    dozens half halved halving twice double doubled doubling triple tripled tripling trebled
    quadrupled thirds quarters fifths tenth tenths twofold threefold fourfold tenfold""")
FRACTIONS = _set("third quarter fourth fifth sixth seventh eighth ninth")
"""Figures only in "a third of"."""

OPENERS = _set("""a about above across act add ads advertising after again against all almost along
    already also although altogether among an and another any apart are around as ask at average
    avoid based be because before behind below best better between beyond both bring bundle but
    buying by category change changes check close combined compare compared consider costs could
    country customer cut daily data demand despite discount discounting do doing driven due during
    each early either elsewhere even every everything excluding expect few fewer finally find
    first fix fixing focus following for from further given good great growth half he her here
    high higher his hold how however i if in including increase instead investigate is it it's its
    just keep large larger last late later less let look looking losses low lower make many
    meanwhile mix monitor monthly more most much my nearly neither new next no none not note
    nothing now of offer on once one only or order other others otherwise our out outside over
    overall part pause people per performance plan plus price prices pricing prioritise prioritize
    product products promote protect put raise raising rather reach recent reduce region reorder
    repeat restock restocking results review right roughly run second see selling several she shop
    should similarly since small smaller so some start state still stop strong such take taken
    test that that's the their them then there there's therefore these they they're third this
    those though through throughout to together top total treat try under unless unlike until use
    versus watch we weak weekday weekdays weekend weekends weekly what when where whereas whether
    which while why with within without worth year yes yet you you're you've your""")
"""Ordinary words that may open a sentence. Any other capitalised word must come from the result."""
