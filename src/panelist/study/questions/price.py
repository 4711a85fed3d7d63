"""What the panels cost, beside what they achieve."""

from panelist.data.preparation.cohort import ALL
from panelist.study.evaluation.choice import Comparison
from panelist.study.evaluation.scores import Configuration
from panelist.study.plan import Plan
from panelist.study.results.schema.result import PricedPanel


def price(plan: Plan, configuration: Configuration) -> float:
    return round(float(plan.cohort.costs[list(configuration.final.panel.features)].sum()), 9)


def priced_panels(plan: Plan, comparison: Comparison) -> list[PricedPanel]:
    """Of each selector's best pipeline, the verdict's first; none if nothing has a price."""
    if not (plan.settings.cost or plan.settings.budget):
        return []
    winner, names = comparison.winner, plan.dataset.features.names
    leaders = {winner.scores.pipeline.selector.name: winner}
    for sized in sorted(comparison.pipelines, key=lambda each: -each.performance.estimate):
        if sized.scores.pipeline.block == ALL and sized.scores.has_model:
            leaders.setdefault(sized.scores.pipeline.selector.name, sized)
    panels: dict[tuple[str, int, float], PricedPanel] = {}
    for sized in leaders.values():
        for each, performance in zip(sized.scores.configurations, sized.curve, strict=True):
            features = each.final.panel.features
            # A budget gives several sizes panels of one length and price.
            key = each.pipeline.name, len(features), price(plan, each)
            if key not in panels or each is sized.chosen:
                panels[key] = PricedPanel(
                    pipeline=each.pipeline.name,
                    panel=[names[at] for at in features],
                    price=price(plan, each),
                    performance=performance,
                    chosen=each is winner.chosen,
                )
    return list(panels.values())
