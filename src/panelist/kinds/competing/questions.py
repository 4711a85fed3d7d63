"""A marker's hazard ratio is the cause-specific one."""

from panelist.kinds.survival.questions import SurvivalQuestions


class CompetingQuestions(SurvivalQuestions):
    ratio = "cause-specific hazard ratio"


KIND = CompetingQuestions()
