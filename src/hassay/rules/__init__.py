"""The rules, one a file. These names are all that a rule of your own needs.

The typed triggers, conditions and steps are in `hassay.rules.model`.
"""

from hassay.project.project import Project
from hassay.rules.base import Rule, rule
from hassay.source.problems import Problem, Skip

__all__ = ["Problem", "Project", "Rule", "Skip", "rule"]
