"""Words that mining must not take for aspects or opinions, however they are used."""

from functools import cache

_GENERIC_NOUNS = """
    thing things stuff one ones lot lots bit way ways kind sort type part point reason reasons fact idea matter
    time times day days week weeks month months year years hour hours minute minutes second seconds moment night
    problem problems issue issues complaint complaints trouble downside drawback plus pro pros con cons
    people person anyone everyone someone something anything everything nothing guy guys
    wife husband son daughter mom mother dad father friend friends sister brother
    review reviews star stars opinion luck job news number amount couple rest end side place reviewer reviewers
    product products item items purchase experience deal difference piece choice buy hit bang half
    junk crap disappointment
"""
_NEUTRAL_ADJECTIVES = """
    other same first second third last next previous many much more most less least few several own only such
    whole entire overall different certain particular various main actual current due sure able regular
    little basic looking priced built designed sized everyday
"""

# Sentiment lists have these, but a review says "does not work" as readily as "works", and a Fire is a tablet.
NEUTRAL_SEEDS = frozenset(("work", "works", "worked", "working", "fire", "pay", "play", "hand", "friend", "want"))


@cache
def stop_words() -> frozenset[str]:
    from gensim.parsing.preprocessing import STOPWORDS  # a second to import

    # gensim's list has a few words that reviews use in earnest.
    return (STOPWORDS - {"computer", "system", "thin", "thick", "fire", "bill", "detail"}).union(
        _GENERIC_NOUNS.split(), _NEUTRAL_ADJECTIVES.split()
    )


def is_candidate(key: str) -> bool:
    return 1 < len(key) <= 24 and key.replace("-", "").isalpha() and key not in stop_words()
