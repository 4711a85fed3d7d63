"""What should worry the reader of a result, a sentence each."""

from collections import Counter

from panelist.study.results.schema.result import PipelineEntry, Summary, VerdictEntry

FEW_SAMPLES = 20
WIDE_INTERVAL = 0.3
UNSTABLE = 0.4
NEAR_PERFECT = 0.99
SIGNIFICANCE = 0.05


def cautions(summary: Summary) -> list[str]:
    verdict, data, best = summary.verdict, summary.data, summary.best
    found = list(data.warnings)
    causes = {failure.pipeline: failure.cause for failure in reversed(summary.failures)}
    for name, count in Counter(failure.pipeline for failure in summary.failures).items():
        found.append(
            f"{name} failed {count} time(s), first with {causes[name]}. "
            "A failed resample counts as chance (AUC 0.5)."
        )
    rarer, count = min(data.classes.items(), key=lambda entry: entry[1])
    if count < FEW_SAMPLES:
        found.append(f"Only {count} samples are {rarer!r}, so every figure is uncertain.")
    if dropped := len(best.dropped_samples):
        found.append(f"{dropped} sample(s) had too many gaps to train on; they were still scored.")
    return found + _about_a_signal(verdict, best) if verdict.signal else found


def _about_a_signal(verdict: VerdictEntry, best: PipelineEntry) -> list[str]:
    auc, found = verdict.auc, []
    if auc.high - auc.low > WIDE_INTERVAL:
        found.append(f"The interval is wide: the true AUC could be as low as {auc.low:.2f}.")
    if auc.estimate >= NEAR_PERFECT:
        found.append(
            "The classes separate almost perfectly. Check that no panel member was recorded "
            "because of the outcome, and that the classes were not processed apart."
        )
    if best.stability is not None and best.stability < UNSTABLE:
        found.append(
            f"The panel changes much between resamples (stability {best.stability:.2f}): "
            "another cohort would choose partly different markers."
        )
    if not best.calibration.slope:
        found.append(
            "There are too few samples to calibrate this model, so it gives every sample the same "
            "probability. Its scores and classes still differ."
        )
    if verdict.p_value is not None and verdict.p_value > SIGNIFICANCE:
        found.append(f"The permutation test does not confirm it (p = {verdict.p_value:.2f}).")
    return found
