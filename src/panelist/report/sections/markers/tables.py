"""Tables of the panel, and of how often features were chosen."""

from panelist.data.wording import counted
from panelist.report.exhibits.table import Column, Table
from panelist.report.text import wording
from panelist.report.text.wording import decimal, percent, whole
from panelist.report.view import View
from panelist.study.results.schema.details import MOST_DESCRIBED
from panelist.study.results.schema.result import StandInEntry
from panelist.validation.intervals import Interval

TOP = 10
NOTHING_LEFT_OUT = "The panel holds every candidate, so being chosen says nothing for any one."
REPLICATED = "Other half agreed"
OVERLAPPING = (
    "Resamples share most of their samples, so even noise can be chosen in all of them: this is "
    "not the chance that another cohort would choose a feature."
)


def about_choice(view: View) -> str:
    if view.is_given:
        return ""
    if view.keeps_everything:
        return NOTHING_LEFT_OUT
    if not view.replication:
        return ""
    return (
        "The cohort was repeatedly split in half, and each half chose its own panel. Both "
        "halves nearly always choose a strong marker; they seldom agree on noise, or on a marker "
        "too weak to show in half the samples. The figure is for the whole panel."
    )


def panel(view: View) -> Table | None:
    names = view.entry.panel
    if not names:
        return None
    described = {each.name: each for each in view.details.markers if view.is_best}
    stand_ins = {each.feature: each for each in view.entry.stand_ins if each.substitutes}
    substitutes = [stand_ins.get(name) for name in names]
    guide = f"The panel chosen on all samples. {about_choice(view)}".strip()
    guide = "The panel that you gave." if view.is_given else guide
    if stand_ins:
        guide += " A stand-in is a correlated feature that was chosen when the member was not."
    if len(names) > MOST_DESCRIBED:
        guide += f" Only the first {MOST_DESCRIBED} are described."
    direction = view.words.direction
    directions = [direction(described[name]) if name in described else None for name in names]
    shares = [view.entry.frequency.get(name, 0.0) for name in names]
    replication = [view.replication.get(name) for name in names]
    joint = [each.joint_frequency if each else None for each in substitutes]
    return Table(
        f"The markers of {view.name}",
        guide,
        [
            Column("marker", "Marker", names),
            Column("label", "Known as", [view.gene(name) for name in names]),
            Column("direction", view.words.direction_heading, directions),
            Column("frequency", "", shares, percent, on_page=False),
            Column("replication", REPLICATED, replication, percent, bar="share"),
            Column("stand_ins", "Stand-ins (correlation)", [_named(each) for each in substitutes]),
            Column("joint_frequency", "", joint, percent, on_page=False),
        ],
    )


def _named(stand_ins: StandInEntry | None) -> str | None:
    if not stand_ins:
        return None
    pairs = zip(stand_ins.substitutes, stand_ins.correlations, strict=True)
    return ", ".join(f"{name} ({decimal(correlation)})" for name, correlation in pairs)


def top_features(view: View) -> Table | None:
    top = list(view.entry.frequency.items())[:TOP]
    if not top:
        return None
    resamples = view.resamples
    return Table(
        view.name,
        f"{counted(view.entry.size, 'marker')}, {_stability(view)}",
        [
            Column("feature", "Feature", [name for name, _ in top]),
            Column("times", f"Of {resamples}", [round(each * resamples) for _, each in top], whole),
            Column("frequency", "Share", [share for _, share in top], percent),
        ],
    )


def _stability(view: View) -> str:
    if view.entry.stability is None or not view.entry.stability_interval:
        return "stability undefined"
    figure = Interval(view.entry.stability, *view.entry.stability_interval)
    return f"stability {wording.interval(figure)}"


def frequencies(study: View) -> Table | None:
    shares = {view.name: view.entry.frequency for view in selectors(study)}
    names = list(dict.fromkeys(name for each in shares.values() for name in each))
    if not names:
        return None
    names.sort(key=lambda name: -sum(each.get(name, 0) for each in shares.values()))
    return Table(
        "What each selector chose within this cohort",
        f"The share of resamples that chose each feature. {OVERLAPPING}",
        [
            Column("feature", "Feature", names),
            *(
                Column(key, key, [each.get(name, 0.0) for name in names], percent, bar="shade")
                for key, each in shares.items()
            ),
        ],
        most_shown=300,
        abridged_in_print=True,
    )


def overlap(study: View) -> Table | None:
    if not (found := study.summary.overlap):
        return None
    common = f"All share {wording.listed(found.common)}." if found.common else ""
    return Table(
        "Overlap between the panels",
        "How many markers two panels share; the diagonal holds each panel's size. "
        + (common or "No marker is in all of them."),
        [
            Column("pipeline", "Pipeline", found.pipelines),
            *(
                Column(name, name, counts, whole)
                for name, counts in zip(found.pipelines, found.shared, strict=True)
            ),
        ],
    )


def selectors(study: View) -> list[View]:
    return [view for view in study.leaders if view.selects]
