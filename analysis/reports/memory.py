"""What a process remembers between reports. Every use first asks the database whether it still holds."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache

from django.db.models import Count, Max, Sum

from analysis.models import ORIGINAL, SCORES, Run
from analysis.runs.outcomes import Outcome, OutcomeTable, outcome_table
from annotate.studies.models import Study
from annotate.studies.votes import Votes, is_model_labelled, load_votes

MAX_RELOADED_ITEMS = 900


@dataclass(frozen=True)
class _Snapshot:
    whose: tuple = ()
    versions: dict[int, int] = field(default_factory=dict)
    votes: dict[int, Votes] = field(default_factory=dict)


@dataclass
class _Latest:
    """A snapshot is replaced whole, so that threads can share it."""

    snapshot: _Snapshot = field(default_factory=_Snapshot)


@lru_cache(maxsize=16)
def _latest(study_id: int, created_at: datetime) -> _Latest:
    return _Latest()


def current_votes(study: Study) -> list[Votes]:
    """What `load_votes` gives, reading only the items whose labels have changed since the last call."""
    latest = _latest(study.pk, study.created_at)
    before = latest.snapshot
    whose = (is_model_labelled(study), *study.raters.values_list("pk", "name", "is_model", "is_excluded"))
    # Versions are read before labels: a label that arrives in between is read again next time.
    versions = dict(study.items.filter(version__gt=0).values_list("pk", "version"))
    changed = {pk for pk, _ in versions.items() ^ before.versions.items()}
    if whose != before.whose or len(changed) > MAX_RELOADED_ITEMS:
        votes = {item.item_id: item for item in load_votes(study)}
    else:
        votes = {pk: item for pk, item in before.votes.items() if pk not in changed}
        if changed:
            votes |= {item.item_id: item for item in load_votes(study, study.items.filter(pk__in=changed))}
    latest.snapshot = _Snapshot(whose, versions, votes)
    return sorted(votes.values(), key=lambda item: item.question_id)


def current_outcomes(run: Run) -> list[Outcome]:
    return list(current_table(run))


def current_table(run: Run) -> OutcomeTable:
    """What `outcome_table` gives, read again only when a prediction was added, replaced or scored anew."""
    sums = run.predictions.filter(variant=ORIGINAL).aggregate(
        Count("pk"), Max("pk"), *(Sum(score) for score in SCORES)
    )
    return _outcomes(run, (run.created_at, run.no_answer_threshold, *sums.values()))


@lru_cache(maxsize=8)
def _outcomes(run: Run, stamp: tuple) -> OutcomeTable:
    return outcome_table(run)
