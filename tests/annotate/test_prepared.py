"""A prepared query gives what the same queryset gives through the ORM."""

from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import F
from django.db.transaction import TransactionManagementError
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from annotate import prepared
from annotate.corpus.models import Question
from annotate.studies import places
from annotate.studies.models import Item, Study


def columns(instance):
    return {field.name: getattr(instance, field.attname) for field in instance._meta.concrete_fields}


def items(study_id, key):
    rows = Item.objects.filter(study=study_id, question__key=key)
    rows = rows.annotate(sentences=F("question__passage__parse__sentences"))
    return rows.select_related("study__scheme", "question__passage")


def test_instances_come_with_their_relations_and_converted_values(study):
    fetch = prepared.select(items)
    for key in ("q1", "q3"):
        expected = items(study.pk, key).get()
        with CaptureQueriesContext(connection) as queries:
            [found] = fetch(study.pk, key)
            reached = [found, found.study, found.study.scheme, found.question, found.question.passage]
        assert len(queries) == 1
        wanted = [expected, expected.study, expected.study.scheme, expected.question]
        assert list(map(columns, reached)) == list(map(columns, [*wanted, expected.question.passage]))
        assert found.sentences == expected.sentences
        assert found.study.scheme.multiple is True
    assert fetch(study.pk, "q1' OR '%s' = '%s") == []


def test_an_absent_relation_is_none(dataset):
    bare = Question.objects.create(dataset=dataset, key="bare", text="Why?", style="free")
    [found] = prepared.select(lambda pk: Question.objects.filter(pk=pk).select_related("passage"))(bare.pk)
    assert (found.key, found.passage) == ("bare", None)


def test_the_query_is_built_once_and_takes_new_times(study):
    built = []

    @prepared.select
    def older(than):
        built.append(than)
        return Study.objects.filter(created_at__lt=than).values_list("name", "created_at", "draws")

    moment = timedelta(microseconds=1)
    assert older(study.created_at) == []
    assert older(study.created_at + moment) == [(study.name, study.created_at, study.draws)]
    assert older(timezone.now() - timedelta(days=1)) == []
    assert len(built) == 1


def test_an_update_changes_only_its_rows_and_counts_them(study):
    @prepared.update
    def move(pk, group):
        return Item.objects.filter(pk=pk, version=0), {"group": group, "version": F("version") + 1}

    first = study.items.first()
    assert [move(first.pk, 2**62), move(first.pk, 5)] == [1, 0]
    assert list(study.items.filter(version=1).values_list("pk", "group")) == [(first.pk, 2**62)]


def test_none_is_refused_since_it_equals_nothing_in_sql(db):
    with pytest.raises(TypeError, match="not None"):
        prepared.select(items)(1, None)


@pytest.mark.django_db(transaction=True)
def test_a_lock_outside_a_transaction_is_refused():
    with pytest.raises(TransactionManagementError):
        places.lock(1)
