"""The one reader of Jinja: what a template reads, and what each of its expressions can be."""

from hassay.logic.templates.analysis import Analysis, analyse, looks_like_entity, method
from hassay.logic.templates.expressions import Expression
from hassay.logic.templates.reads import Read
from hassay.logic.templates.template import Template, read_template
from hassay.logic.templates.values import Reading, Type, Value

__all__ = [
    "Analysis",
    "Expression",
    "Read",
    "Reading",
    "Template",
    "Type",
    "Value",
    "analyse",
    "looks_like_entity",
    "method",
    "read_template",
]
