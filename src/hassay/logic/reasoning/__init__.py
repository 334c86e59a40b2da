"""Which conditions can hold, given the trigger and the conditions before them."""

from hassay.logic.reasoning.expressions import ExpressionFormulas
from hassay.logic.reasoning.formulas import Not, satisfiable
from hassay.logic.reasoning.moment import Moment
from hassay.logic.reasoning.situations import Known, Reasoning, Situation, ruling_out

__all__ = [
    "ExpressionFormulas",
    "Known",
    "Moment",
    "Not",
    "Reasoning",
    "Situation",
    "ruling_out",
    "satisfiable",
]
