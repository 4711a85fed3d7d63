"""What should worry the reader of a result, a sentence each."""

from collections import Counter

from panelist.study.kind import kind_named
from panelist.study.results.schema.result import PipelineEntry, Summary, VerdictEntry

WIDE_INTERVAL = 0.6  # of the way from chance to perfect
UNSTABLE = 0.4
SIGNIFICANCE = 0.05
IF_CHOSEN_ELSEWHERE = (
    "The figure holds only if these samples had no part in choosing the panel. If they had, it "
    "is optimistic."
)


def cautions(summary: Summary, chance: float, shortfalls: list[str]) -> list[str]:
    """`shortfalls` are the kind's, and count only for a usable panel."""
    verdict, data, best = summary.verdict, summary.data, summary.best
    found = [IF_CHOSEN_ELSEWHERE] * bool(summary.settings.get("panel")) + data.warnings
    causes = {failure.pipeline: failure.cause for failure in reversed(summary.failures)}
    scored_throughout = {each.name for each in summary.pipelines if not each.failed_resamples}
    for name, count in Counter(failure.pipeline for failure in summary.failures).items():
        found.append(
            f"{name} failed {count} time(s), first with {causes[name]}. "
            + (
                "These were further fits, as for its calibration, so its held-out scores stand."
                if name in scored_throughout
                else f"A failed resample counts as chance ({verdict.metric} {chance:g})."
            )
        )
    if scarcity := kind_named(verdict.kind).scarcity(data):
        found.append(f"Only {scarcity}, so every figure is uncertain.")
    if dropped := len(best.dropped_samples):
        found.append(f"{dropped} sample(s) had too many gaps to train on; they were still scored.")
    return found + shortfalls + _about_a_signal(verdict, best, chance) if verdict.signal else found


def _about_a_signal(verdict: VerdictEntry, best: PipelineEntry, chance: float) -> list[str]:
    kind, figure = kind_named(verdict.kind), verdict.performance
    found = []
    if figure.high - figure.low > WIDE_INTERVAL * (1 - chance):
        found.append(
            f"The interval is wide: the true {verdict.metric} could be as low as {figure.low:.2f}."
        )
    if figure.estimate >= kind.near_perfect:
        found.append(kind.too_good)
    if best.stability is not None and best.stability < UNSTABLE:
        found.append(
            f"The panel changes much between resamples (stability {best.stability:.2f}): "
            "another cohort would choose partly different markers."
        )
    if kind.is_uncalibrated(best.calibration):
        found.append(
            "There are too few samples to calibrate this model, so it gives every sample the same "
            "probability. Its scores, and what follows from them, still differ."
        )
    if verdict.p_value is not None and verdict.p_value > SIGNIFICANCE:
        found.append(f"The permutation test does not confirm it (p = {verdict.p_value:.2f}).")
    return found
