"""A template calls a filter, test or function that does not exist.

Jinja finds an unknown function, and an unknown filter inside an `if`, only when that branch
runs. hassay checks every branch, and macro files, against the pinned version's own names.
An entity id without its quotes, as in `states(sensor.power)`, is reported too.
"""

from hassay.rules import Rule

RULE = Rule("unknown-template-name", tier=1)
