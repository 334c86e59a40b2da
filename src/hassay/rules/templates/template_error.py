"""A template that fails with the snapshot's states.

The entity becomes unavailable, or the automation stops. The usual cure is a default, as in
`float(0)`, or an `availability` template; on an energy meter use `availability`, because a
false 0 makes a utility meter count the whole total again. An undefined variable that merely
renders as nothing is a warning. A failure that may come from a stand-in's missing data is
listed as skipped.
"""

from hassay.rules import Rule

RULE = Rule("template-error", tier=4)
