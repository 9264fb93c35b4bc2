"""An item has as many places as people should label it. A live claim or a counted label takes one."""

import fcntl
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from django.conf import settings
from django.db import connection, transaction
from django.db.models import Count, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce, Greatest

from annotate import prepared
from annotate.studies.models import Annotation, Assignment, Item, Study


def lock(study_id: int) -> Study:
    """Take the study's turn, until the transaction ends. Every change to claims or labels starts here.

    The writes are milliseconds long, and one lock with no order to get wrong is what keeps the overlap exact.
    """
    for study in _locked(study_id):
        return study
    raise Study.DoesNotExist("The study has been deleted.")


@prepared.select
def _locked(study_id: int) -> QuerySet[Study]:
    return Study.objects.select_for_update(no_key=True).filter(pk=study_id)


@contextmanager
def turn(study_id: int) -> Iterator[Study]:
    """A transaction that holds `lock`, for the writes that many annotators make at once.

    SQLite's waiting writers sleep and try again, ever more rarely, so in a crowd the one who has waited
    longest is the least likely to get in. Waiting on a file instead wakes them the moment it is free.
    """
    with ExitStack() as stack:
        # Inside a transaction we have SQLite's lock already, and whoever holds the file is waiting for it.
        if connection.vendor == "sqlite" and not connection.in_atomic_block:
            fcntl.flock(stack.enter_context((settings.HOME / "labelling.lock").open("ab")), fcntl.LOCK_EX)
        stack.enter_context(transaction.atomic())
        yield lock(study_id)


def recount(items: QuerySet[Item]) -> None:
    """Work out the items' free places afresh, and mark their final labels out of date."""
    of_people = Q(item=OuterRef("pk"), rater__is_excluded=False, rater__is_model=False)
    held = Assignment.objects.filter(of_people, state=Assignment.State.HELD)
    labelled = Annotation.objects.filter(of_people, state=Annotation.State.SUBMITTED)
    items.update(free=Greatest(F("wanted") - _count(held) - _count(labelled), 0), version=F("version") + 1)


def _count(rows: QuerySet) -> Coalesce:
    return Coalesce(Subquery(rows.values("item").annotate(count=Count("pk")).values("count")), 0)
