"""Queries whose SQL is built once, for the few that run for every label.

The ORM takes about ten times as long to build one of these as the database takes to run it. A decorated
function is called once, with placeholders for its arguments, so it must only pass them on: it cannot branch
on them, and whatever else it reads, such as the time, stays as it was then.

This leans on Django's SQL compiler, which is not a public interface. The tests compare it with the ORM.
"""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar

from django.core.exceptions import ObjectDoesNotExist
from django.db import DEFAULT_DB_ALIAS, connection, connections, models, transaction
from django.db.models import Expression, Model, QuerySet
from django.db.models.query import get_related_populators
from django.db.models.sql import UpdateQuery

P = ParamSpec("P")
Row = TypeVar("Row")

# The rows to change, and the keywords that `QuerySet.update` would take.
Change = tuple[QuerySet, dict[str, Any]]

FIELDS: dict[type, models.Field] = {
    int: models.BigIntegerField(),
    str: models.TextField(),
    datetime: models.DateTimeField(),
}


def select(build: Callable[P, QuerySet[Any, Row]]) -> Callable[P, list[Row]]:
    """Return the queryset's rows: instances, with what `select_related` adds, or `values_list` tuples."""
    return _prepared(build, _Select)


def update(build: Callable[P, Change]) -> Callable[P, int]:
    """Make the change, and return the number of rows that matched."""
    return _prepared(build, _Update)


def only(rows: list[Row]) -> Row:
    """The row that a lookup by primary key found, as `QuerySet.get` would give it."""
    if not rows:
        raise ObjectDoesNotExist("The row has been deleted.")
    return rows[0]


def _prepared(build: Callable[..., Any], kind: "type[_Select | _Update]") -> Callable[..., Any]:
    @cache
    def statement(*fields: models.Field) -> _Select | _Update:
        return kind(build(*(_Slot(position, field) for position, field in enumerate(fields))))

    @wraps(build)
    def run(*arguments: Any) -> Any:
        return statement(*map(_field_for, arguments)).run(arguments)

    return run


def _field_for(argument: Any) -> models.Field:
    """None is refused with the rest, since comparing with it takes other SQL."""
    for kind, field in FIELDS.items():
        if isinstance(argument, kind):
            return field
    raise TypeError(f"A prepared query takes integers, strings and times, not {argument!r}.")


class _Slot(Expression):
    def __init__(self, position: int, output_field: models.Field) -> None:
        super().__init__(output_field)
        self.position = position

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]


def _filled(parameters: Sequence[Any], arguments: Sequence[Any]) -> list[Any]:
    database = connections[DEFAULT_DB_ALIAS]
    return [
        one.output_field.get_db_prep_value(arguments[one.position], database)
        if isinstance(one, _Slot)
        else one
        for one in parameters
    ]


class _Select:
    def __init__(self, queryset: QuerySet) -> None:
        self.compiler: Any = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        self.sql, self.parameters = self.compiler.as_sql()
        self.converters = self.compiler.get_converters([column for column, *_ in self.compiler.select])
        self.locks = queryset.query.select_for_update
        self.model = None if queryset.query.values_select else queryset.model
        if self.model:
            own = self.compiler.klass_info["select_fields"]
            self.columns = slice(own[0], own[-1] + 1)
            self.names = [column.target.attname for column, *_ in self.compiler.select[self.columns]]
            self.related = get_related_populators(  # type: ignore[call-arg]  # The stubs are Django 6's.
                self.compiler.klass_info, self.compiler.select, DEFAULT_DB_ALIAS
            )

    def run(self, arguments: Sequence[Any]) -> list[Any]:
        if self.locks and not connection.in_atomic_block:
            raise transaction.TransactionManagementError("A row can be locked only inside a transaction.")
        with connection.cursor() as cursor:
            cursor.execute(self.sql, _filled(self.parameters, arguments))
            rows = self.compiler.apply_converters(cursor.fetchall(), self.converters)
        return [self._instance(self.model, row) if self.model else tuple(row) for row in rows]

    def _instance(self, model: type[Model], row: Sequence[Any]) -> Model:
        instance = model.from_db(DEFAULT_DB_ALIAS, self.names, row[self.columns])
        for populator in self.related:
            populator.populate(row, instance)
        for name, position in self.compiler.annotation_col_map.items():
            setattr(instance, name, row[position])
        return instance


class _Update:
    def __init__(self, change: Change) -> None:
        rows, values = change
        query: Any = rows.query.chain(UpdateQuery)
        query.add_update_values(values)
        self.sql, self.parameters = query.get_compiler(DEFAULT_DB_ALIAS).as_sql()

    def run(self, arguments: Sequence[Any]) -> int:
        with transaction.mark_for_rollback_on_error(), connection.cursor() as cursor:
            cursor.execute(self.sql, _filled(self.parameters, arguments))
            return cursor.rowcount
