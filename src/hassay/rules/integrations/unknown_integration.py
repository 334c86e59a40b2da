"""An integration or platform that does not exist.

hassay knows a custom integration by its folder in `custom_components`, by the snapshot's list
of components, or by `custom_integrations` in hassay.toml. It never runs or validates one, and
lists it as skipped. With no snapshot, only a slip of a common built-in name is an error.
"""

from hassay.rules import Rule

RULE = Rule("unknown-integration", tier=1)
