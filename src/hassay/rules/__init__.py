"""The rules, one a file. These names are all that a rule of your own needs."""

from hassay.project.problems import Problem, Skip
from hassay.project.project import Project
from hassay.rules.base import Rule, rule

__all__ = ["Problem", "Project", "Rule", "Skip", "rule"]
