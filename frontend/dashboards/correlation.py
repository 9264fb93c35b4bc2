"""Whether text that is hard to read goes with questions that are hard to answer."""

import numpy as np

from analysis.reports import Report, Scope, build_report, published
from analysis.reports.readability import SKILLS, correlated, evidence_mean_rows
from analysis.reports.rows import ALL
from analysis.reports.skills import mean_skill_rows, need_several_skills
from annotate.corpus.models import Question
from frontend.charts import Figure, Names, bars, spoken
from frontend.charts.figure import Datum
from frontend.charts.points import crosses, scatter
from frontend.charts.tables import pivot
from frontend.charts.wording import counted, p_value
from frontend.dashboards import assembly
from frontend.dashboards.assembly import drill, in_sentence, tabled
from frontend.dashboards.board import Dashboard
from frontend.dashboards.questions import question_url
from frontend.dashboards.readability import raise_unmeasured
from frontend.dashboards.validity import SIGNIFICANT

TITLE = "Skills against readability"
MOST_POINTS = 600
JITTER = 0.12


def correlation_dashboard(scope: Scope) -> Dashboard:
    need_several_skills(scope)
    if empty := assembly.unlabelled(TITLE, scope):
        return empty
    report, names = build_report("correlation", scope), Names(scope)
    board, link = assembly.new_board(TITLE, scope, report), drill("correlation", scope)
    raise_unmeasured(board, scope)
    pearsons = assembly.known(report.select(group=ALL, measure="pearson"))
    if not pearsons:
        board.missing.append(
            "A correlation needs three or more questions with evidence, "
            "that differ in their number of skills."
        )
        return board
    board.finding = _finding(report, names)
    strongest = max(pearsons, key=lambda row: abs(row.value or 0)).key
    # The pooled bars come last, so that each study has the same colour as in the scatter plots.
    groups = dict.fromkeys([*assembly.study_groups(scope), ALL])
    shown = [row for group in groups for row in report.select(group=group, measure="pearson")]
    board.add(
        bars("Pearson's r with the number of skills", shown, names, link=link),
        *(_scatter(scope, measure, names) for measure in dict.fromkeys([strongest, scope.measure])),
        _map(scope, names),
        *(
            pivot(
                title,
                tabled(scope, report.select(measure=measure)),
                names,
                link=link,
                caption="Holm's adjustment is over the twelve measures of a column.",
            )
            for measure, title in (("pearson", "Pearson's r and p"), ("spearman", "Spearman's rho and p"))
        ),
    )
    return board


def _finding(report: Report, names: Names) -> str:
    tested = assembly.known(report.select(group=ALL, measure="pearson"))
    best = max(tested, key=lambda row: abs(row.value or 0))
    clear = sum(row.p_holm is not None and row.p_holm < SIGNIFICANT for row in tested)
    return (
        f"Over {counted(best.n, 'question')}, the number of skills goes most closely with "
        f"{in_sentence(names.key(best.key))}: r is {spoken(best)}, "
        f"with Holm-adjusted p {p_value(best.p_holm)}. "
        f"Of the {counted(len(tested), 'measure')}, "
        f"{clear or 'none'} {'correlate' if clear > 1 else 'correlates'} beyond chance."
    )


def _scatter(scope: Scope, measure: str, names: Names) -> Figure:
    random, groups = np.random.default_rng(0), assembly.study_groups(scope)
    points: list[Datum] = []
    trends: list[Datum] = []
    n = 0
    for group in groups:
        readings, series = correlated(scope)[group], names.group(group)
        known = ~np.isnan(readings.values[measure])
        x, y, ids = (
            readings.values[measure][known],
            readings.values[SKILLS][known],
            np.array(readings.ids)[known],
        )
        n += len(x)
        drawn = random.permutation(len(x))[: MOST_POINTS // len(groups)]
        questions = (
            Question.objects.select_related("dataset")
            .only("key", "text", "dataset__name")
            .in_bulk(ids[drawn].tolist())
        )
        points += (
            {
                "x": float(x[at]),
                "y": float(y[at] + random.uniform(-JITTER, JITTER)),
                "exact": float(y[at]),
                "series": series,
                "title": questions[ids[at]].text[:90],
                "url": question_url(questions[ids[at]]),
            }
            for at in drawn
        )
        if len(x) > 2 and np.ptp(x) > 1e-9:
            line = np.polynomial.Polynomial.fit(x, y, 1)
            trends += (
                {"x": float(end), "y": float(line(end)), "series": series} for end in (x.min(), x.max())
            )
    some = (
        f"A random {len(points):,} of the {n:,} questions"
        if len(points) < n
        else f"The {counted(n, 'question')}"
    )
    caption = (
        f"{some}, each moved up or down a little so that fewer hide each other. "
        "A line is a least-squares fit to all."
    )
    name = names.key(measure)
    return scatter(
        f"Skills against {in_sentence(name)}", points, trends, x=name, y="Skills needed", caption=caption
    )


def _map(scope: Scope, names: Names) -> Figure:
    groups = [*assembly.study_groups(scope), *published.GROUPS]
    reading = evidence_mean_rows(scope, [scope.measure]) + published.published_rows(scope, "mean")
    across = {row.group: row for row in reading if row.key == scope.measure}
    answering = mean_skill_rows(scope) + published.published_rows(scope, "mean_skills")
    caption = "Each study's means, with their intervals."
    if len(scope.studies) == 1:
        caption += " Choose more studies to place them beside this one."
    if across.keys() & set(published.GROUPS):
        caption += f" {published.CREDIT}"
    return crosses(
        "Hard to read, or hard to answer",
        [(across[row.group], row) for row in answering if row.group in groups],
        names,
        x=f"To read: {in_sentence(names.key(scope.measure))}",
        y="To answer: skills per question",
        link=drill("skills", scope),
        caption=caption,
    )
