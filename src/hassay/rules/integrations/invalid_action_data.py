"""Action data that the action's schema rejects.

Home Assistant checks data only when the action runs, which may be at three in the morning.
hassay puts the literal data through the same schema. A templated value is not judged, though
its key is. `response_variable` must match whether the action gives a response.
"""

from hassay.rules import Rule

RULE = Rule("invalid-action-data", tier=1)
