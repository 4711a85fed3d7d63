"""How the panel travels between cohorts."""

from collections.abc import Iterator
from functools import partial

from panelist.report.exhibits import style
from panelist.report.exhibits.chart import LINE, Chart
from panelist.report.exhibits.exhibit import figure, table
from panelist.report.exhibits.plots import Row, forest
from panelist.report.exhibits.style import Axes
from panelist.report.exhibits.table import Column, Table, of_each
from panelist.report.sections.base import Line, Part, Rows, Section
from panelist.report.text import wording
from panelist.report.text.wording import decimal, listed, whole
from panelist.report.view import View
from panelist.study.results.schema.cohorts import CohortEntry, MarkerByCohort
from panelist.validation.intervals import Interval

LEFT_OUT = (
    " To see how a panel does elsewhere, each cohort was left out in turn, the whole search was "
    "repeated on the others, and its winner was tested on the cohort that it had never seen."
)
MOST_MARKERS = 20  # in the figure
SHAPES = "osD^v<>ph*"


class Cohorts(Section[View]):
    anchor, heading = "cohorts", "Cohorts"

    def parts(self, study: View) -> list[Part]:
        return [
            "The verdict's figure is for new samples from these cohorts. The model gives no cohort "
            "a level of its own, unless their column is a covariate too."
            + LEFT_OUT
            * bool(study.verdict.new_cohort),
            figure("cohorts", _forest),
            table("cohorts", _table),
            figure("markers_by_cohort", _markers_chart),
            table("markers_by_cohort", _markers_table),
            table("scales", _scales),
        ]

    def in_terminal(self, study: View) -> Iterator[Line]:
        if cohorts := study.summary.cohorts:
            rows = [
                [each.cohort, f"{each.samples:,}", each.obstacle or wording.typed(_figure(each))]  # type: ignore[arg-type]
                + [
                    rate.shown
                    for rate in (study.words.rates(each.measures) if each.measures else ())
                ]
                for each in cohorts
            ]
            rates = [each.name for each in study.words.rates(study.held_out)]
            yield Rows(["Cohort left out", "Samples", study.words.heading, *rates], rows)

    def in_methods(self, study: View) -> Iterator[str]:
        data = study.data
        if not data.cohorts:
            return
        sizes = [f"{name} ({count:,})" for name, count in data.cohorts.items()]
        yield (
            f"The samples came from the cohorts {listed(sizes)}, and were compared only within "
            f"their cohort: in the selection, in the associations and in {study.words.the_metric}, "
            "which is a mean weighted by precision."
        )
        if not all(each.get("ratios") for each in study.settings["pipelines"]):
            yield (
                "A marker whose mean or spread differed between cohorts by more than their "
                "outcomes explain was put on a common scale, learnt from the training samples."
            )
        if study.verdict.new_cohort:
            yield (
                "Each cohort was then left out, and the whole search repeated on the others in "
                "a shorter cross-validation. The figures were pooled by random effects (REML, "
                "with Hartung and Knapp's correction from three cohorts)."
            )

    def in_results(self, study: View) -> Iterator[str]:
        if found := study.verdict.new_cohort:
            figure = study.words.interval(found.mean)
            yield f"In a cohort that was left out, {study.words.the_metric} averaged {figure}."
            if reach := found.prediction:
                yield f"The 95% prediction interval for one more was {study.words.limits(reach)}."


def _figure(cohort: CohortEntry) -> Interval | None:
    return cohort.measures and cohort.measures.performance


def _forest(study: View) -> Chart | None:
    if not (found := study.verdict.new_cohort):
        return None
    rows = [
        Row(f"{each.cohort} ({each.samples:,})", _figure(each)) for each in study.summary.cohorts
    ]
    rows.append(Row("Their mean", found.mean, style.INK))
    guide = "Each cohort was judged by a search that never saw it."
    if found.prediction:
        rows.append(Row("One more cohort", found.prediction, style.MUTED))
        guide += " The last line is where the true figure of a further cohort is expected to lie."
    draw = partial(forest, rows=rows, words=study.words)
    return Chart("Each cohort, left out", guide, draw, LINE * (len(rows) + 1), legend_lines=0)


def _table(study: View) -> Table | None:
    if not (cohorts := study.summary.cohorts):
        return None
    words, figures = study.words, list(map(_figure, cohorts))
    own = [
        {x.key: x for x in words.measures(each.measures)} if each.measures else {}
        for each in cohorts
    ]
    shown = [each for each in words.measures(study.held_out) if each.key not in words.not_by_cohort]
    shown.sort(key=lambda each: "calibration" not in each.key)
    ends = {
        end: [each and getattr(each, end) for each in figures]
        for end in ("estimate", "low", "high")
    }
    texts = [words.interval(each) if each else "" for each in figures]
    return Table(
        "Calibration and results in each cohort",
        "Each row uses the model, and any threshold, that the other cohorts gave. Where these "
        "figures differ between cohorts, a new site should recalibrate.",
        [
            Column("cohort", "Cohort", of_each(cohorts, "cohort")),
            Column("samples", "Samples", of_each(cohorts, "samples"), whole),
            Column(
                "estimate",
                f"{words.heading} (95% interval)",
                ends["estimate"],
                decimal,
                texts=texts,
            ),
            *(Column(end, "", ends[end], decimal, on_page=False) for end in ("low", "high")),
            *(
                Column(
                    x.key,
                    x.name,
                    [each[x.key].value if x.key in each else None for each in own],
                    x.show,
                )
                for x in shown
            ),
            Column("outcomes", "Outcomes", [words.samples(each) for each in cohorts]),
            Column("obstacle", "Why there is none", of_each(cohorts, "obstacle")),
            Column("pipeline", "", of_each(cohorts, "pipeline"), on_page=False),
            Column("panel", "", ["; ".join(each.panel) or None for each in cohorts], on_page=False),
        ],
        whole=True,
    )


def _named(study: View, marker: MarkerByCohort) -> str:
    name = study.known_as(marker.feature) + f" = {marker.level}" * bool(marker.level)
    return name + f", for {marker.label}" * bool(marker.label)


def _about_markers(study: View) -> str:
    return (
        f"A marker's own {study.words.marker_metric} is above 0.5 where it is higher "
        f"{study.words.where_higher}. Markers were chosen because they differ here."
    )


def _markers_chart(study: View) -> Chart | None:
    markers, names = study.summary.markers_by_cohort[:MOST_MARKERS], list(study.data.cohorts)
    if not markers or len(names) > len(SHAPES):
        return None

    def draw(ax: Axes) -> None:
        style.rows(ax, [_named(study, each) for each in markers], study.words.marker_metric)
        style.reference(ax, [0.5] * 2, [-1, len(markers)])
        shown = []
        for code, name in enumerate(style.labels(names, 22)):
            own = {at: x.estimate for at, each in enumerate(markers) if (x := each.by_cohort[code])}
            shown.append(
                (
                    ax.plot([*own.values()], [*own], f"C{code}{SHAPES[code]}", ms=5, clip_on=False)[
                        0
                    ],
                    name,
                )
            )
        ax.set_xlim(0, 1)
        style.legend(ax, shown, columns=3)

    guide = f"A marker travels if all its dots lie on one side of the line. {_about_markers(study)}"
    height, lines = LINE * (len(markers) + 1), (len(names) + 2) // 3
    return Chart("Each marker in each cohort", guide, draw, height, legend_lines=lines)


def _markers_table(study: View) -> Table | None:
    if not (markers := study.summary.markers_by_cohort):
        return None
    return Table(
        f"Each marker's {study.words.marker_metric} by cohort",
        "A marker turns round where it runs the other way, by more than chance explains.",
        [
            Column("marker", "Marker", [_named(study, each) for each in markers]),
            Column(
                "turns_in", "Turns round in", [listed(each.turns_in) or None for each in markers]
            ),
            Column("overall", "All cohorts", of_each(markers, "overall"), wording.interval),
            *(
                Column(
                    f"in_{name}", name, [each.by_cohort[code] for each in markers], wording.interval
                )
                for code, name in enumerate(study.data.cohorts)
            ),
        ],
    )


def _scales(study: View) -> Table | None:
    rows = [
        (each.feature, *line)
        for each in study.summary.markers_by_cohort
        for line in zip(study.data.cohorts, each.offsets, each.stretches, strict=False)
    ]
    if not rows:
        return None
    markers, cohorts, offsets, stretches = map(list, zip(*rows, strict=True))
    show = partial(wording.measurement, digits=6)
    return Table(
        "The cohorts' scales",
        "The model takes (value − offset) / stretch, after any normalisation. Markers that are not "
        "listed had the same scale everywhere. panelist predict does this for you.",
        [
            Column("marker", "Marker", markers),
            Column("cohort", "Cohort", cohorts),
            Column("offset", "Offset", offsets, show),
            Column("stretch", "Stretch", stretches, show),
        ],
        abridged_in_print=True,
    )
