"""What every dashboard is put together with."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from urllib.parse import urlencode

from django.urls import reverse

from analysis.reports import Report, Row, Scope, published
from analysis.reports.rows import ALL, POPULATION
from frontend.charts import Link
from frontend.charts.wording import counted
from frontend.dashboards.board import Dashboard
from jobs.plans import WorkNeeded
from mrckit.methods.intervals import interval_width

FEW_QUESTIONS = 30


def drill(kind: str, scope: Scope) -> Link:
    """From a row of this report to the page that lists its questions."""
    start = reverse("dashboard-questions", args=[kind], query=scope.query)

    def link(row: Row) -> str:
        if row.group in published.GROUPS:
            return ""
        return f"{start}&{urlencode({'group': row.group, 'key': row.key, 'measure': row.measure})}"

    return link


def new_board(title: str, scope: Scope, *reports: Report) -> Dashboard:
    """With the reports' notes. Those that change how the figures must be read come first, as warnings."""
    board = Dashboard(title, warnings=scope.caveats)
    notes = dict.fromkeys(note for report in reports for note in report.notes)
    board.notes = [note for note in notes if note not in board.warnings]
    if scope.studies and 0 < (n := len(scope.votes)) < FEW_QUESTIONS:
        board.warnings.append(
            f"With {counted(n, 'labelled question')}, a share is known only to within about "
            f"{100 * interval_width(n):.0f} points. Label more before you draw conclusions."
        )
    return board


def unlabelled(title: str, scope: Scope) -> Dashboard | None:
    """The whole dashboard of studies that have no labels yet."""
    scope.need_scheme()
    if scope.votes:
        return None
    where = f" in {scope.subset}" if scope.subset else ""
    return Dashboard(
        title, missing=[f"No question{where} has a label yet. Invite annotators, or import labels."]
    )


@contextmanager
def when_parsed(board: Dashboard, scope: Scope, what: str) -> Iterator[None]:
    """A page shows the rest of a dashboard without waiting for this part."""
    try:
        yield
    except WorkNeeded as needed:
        if not scope.partial:
            raise
        board.awaited.append(needed.plan)
        board.missing.append(f"{what} will appear once the passages are parsed.")


def tabled(scope: Scope, rows: Iterable[Row]) -> list[Row]:
    """Without the groups that would repeat `all`: the subset's own, and a study's only stratum."""
    repeats = scope.group_names[1:2] if scope.subset else []
    is_of_labels = len(scope.studies) == 1 and not scope.run
    if is_of_labels and len(strata := {item.stratum for item in scope.votes}) == 1 and all(strata):
        repeats += scope.group_names[-1:]
    return [row for row in rows if row.group not in repeats]


def with_published(scope: Scope, rows: Iterable[Row]) -> list[Row]:
    """Tabled, and in order: each study, the paper's column for its benchmark, and then the other groups."""
    order = [
        group for study in scope.studies for group in (scope.group_of(study), published.group_beside(study))
    ]
    return sorted(
        tabled(scope, rows), key=lambda row: order.index(row.group) if row.group in order else len(order)
    )


def charted(scope: Scope, rows: Iterable[Row]) -> list[Row]:
    """Of the few groups that are most worth comparing: the studies, else easy and hard, else all of them."""
    groups = (
        study_groups(scope)
        if len(scope.studies) > 1
        else [side for sides in scope.contrasts for side in sides]
    )
    return [row for row in tabled(scope, rows) if not groups or row.group in (*groups, POPULATION)]


def study_groups(scope: Scope) -> list[str]:
    return [scope.group_of(study) for study in scope.studies]


def known(rows: Iterable[Row | None]) -> list[Row]:
    return [row for row in rows if row and row.value is not None]


def ranked(rows: Iterable[Row | None]) -> list[Row]:
    """The known ones, highest first."""
    return sorted(known(rows), key=lambda row: -(row.value or 0))


def headline(report: Report, key: str, measure: str) -> Row | None:
    """The figure for the whole dataset when the sample allows one, else for the questions in hand."""
    return next(iter(known(report.find(key, measure, group) for group in (POPULATION, ALL))), None)


def listed(words: Sequence[str]) -> str:
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else "".join(words)


def in_sentence(name: str) -> str:
    """A name as it is written after the first word, unless it is a proper name such as Coleman-Liau."""
    return name.lower() if name[1:] == name[1:].lower() else name
