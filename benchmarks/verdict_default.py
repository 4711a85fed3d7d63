"""The default study's own pipelines and favourite, as a search for the verdict's simulation."""

import numpy as np
from harness import as_dataset
from verdict_pipelines import SIZES, Search

from panelist.data.preparation.cohort import Cohort
from panelist.data.preparation.prepare import PreparedBlock
from panelist.outcomes.binary import Binary
from panelist.study.config.resolve import resolve
from panelist.study.fitting import ClassifierTrainer
from panelist.validation.scores import HeldOut

SETTINGS = resolve({"bags": 3})


def default_study(cohort, weights, rng):
    data = Cohort.of(as_dataset(cohort.columns.T.astype(float), cohort.y), SETTINGS.cost)
    resample, row = np.nonzero(weights == 0)
    scores = [
        _scores(_models(data, cohort.y, each, rng), cohort.columns[:, each == 0])
        for each in weights
    ]
    final = _models(data, cohort.y, np.ones_like(weights[0]), rng)
    names = [pipeline.name for pipeline in SETTINGS.pipelines]
    return Search(
        HeldOut(Binary(cohort.y), cohort.groups, row, resample, np.hstack(scores)),
        pipeline=np.repeat(np.arange(len(names)), len(SIZES)),
        size=np.tile(SIZES, len(names)),
        score=lambda new: _scores(final, new.columns),
        favourite=names.index(SETTINGS.favourite),
    )


def _models(data, y, weights, rng):
    """A panel and its scorer for each pipeline and size. AUCs need no calibration."""
    models = []
    pool = PreparedBlock.prepare(
        data, Binary(y), weights, SETTINGS.pipelines[0].block, "mean", SETTINGS.max_gaps
    )
    for pipeline in SETTINGS.pipelines:
        selection = pipeline.build_selector().select(pool.training, int(SIZES[-1]), rng)
        trainer = ClassifierTrainer(data, Binary(y), weights, pipeline, lambda *purpose: rng)
        models += [
            (panel, trainer.fit(panel))
            for panel in (pool.panel(selection.panel(size), None) for size in SIZES.tolist())
        ]
    return models


def _scores(models, columns):
    return np.array(
        [scorer.score(columns[list(panel.features)].astype(float)) for panel, scorer in models]
    )
