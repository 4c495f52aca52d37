"""What a report counts: an aspect of reviews, or a theme of complaints."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from .terms import is_content, terms_of

MOST_SUBJECTS = 20
PRAISE, NO_VERDICT, COMPLAINT = 1, 0, -1


@dataclass
class Subject:
    name: str
    verdicts: dict[int, int] = field(default_factory=dict)  # of each row that raises it
    headlines: list[tuple[str, int]] = field(default_factory=list)  # typical ones, each with its verdict

    def rows(self, verdict: int) -> list[int]:
        return [row for row, own in self.verdicts.items() if own == verdict]


def ranked(subjects: Iterable[Subject]) -> list[Subject]:
    raised = (subject for subject in subjects if subject.verdicts)
    return sorted(raised, key=lambda subject: (-len(subject.verdicts), subject.name))[:MOST_SUBJECTS]


def typical(headlines: Iterable[str], count: int, is_chinese: bool) -> list[str]:
    """The headlines whose words most of the others share, each unlike those before it."""
    terms = [(headline, set(filter(is_content, terms_of(headline, is_chinese)))) for headline in headlines if headline]
    shared = Counter(term for _, own in terms for term in own)
    everywhere = {term for term, uses in shared.items() if uses == len(terms) > 1}
    chosen: list[str] = []
    while terms and len(chosen) < count:
        best, said = max(terms, key=lambda one: sum(shared[t] for t in one[1] - everywhere) / (2 + len(one[1])))
        chosen.append(best)
        shared.subtract({term: shared[term] for term in said})
        terms = [(headline, own) for headline, own in terms if not own <= said]
    return chosen
