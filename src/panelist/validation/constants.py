"""The tuned constants of the interval and the verdict.

`benchmarks.verdict.two_classes --only Tuning --set NAME=VALUE` shows what another value would do,
and docs/reference/statistics.md explains each. A study saves those that its methods text quotes.
"""

# A sample also trains the models that score the others. This adds error that the scores hide.
TYPICAL_WIDENING = 1.45
DELONG_WIDENING = 1.8
DELONG_WIDENING_ONE_REPEAT = 1.25
DIFFERENCE_WIDENING = 1.1
SETTLING = 0.3  # how fast the widening fades as prediction nears perfection
LEARNING = 0.75  # the final model's separation may grow as this power of the training rows
PRIOR_GROUPS = 15  # the worth of the typical variance beside the observed one
PRIOR_GROUPS_EXTERNAL = 4
UNSEEN_DIFFERENCE = 0.3  # over the metric's units: equal scores so far prove no equality

SIZE_TOLERANCE = 0.005  # the performance that a smaller panel may give up
SIZE_PRICE = 0.0015  # of each marker
SIZE_SOFTNESS = 0.01  # a size that is worse by this has 1/e of the say in the choice
COMPACT_TOLERANCE = 0.025  # the performance that the compact panel may give up
RIVAL_MARGIN = 0.01  # a rival must lead the favourite by this and one standard error
LIGHT_HANDICAP = 0.01  # what a rival may lose by racing with fewer trees, rows or inner folds
JITTER = 0.5  # in standard errors, on the values from which a replay chooses
OVERSHOOT = 0.5  # the share that is given back of what a replay falls below the average
TRUST = (2.25, 3.6)  # standard errors above chance at which trust in a winner starts, and is full
BELOW_CHANCE = 0.1  # how far a winner's lower limit may go from chance towards the least value
UPWARD_REACH = 0.7  # the share of its standard error that a trusted winner's upper limit takes
