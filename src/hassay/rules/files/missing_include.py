"""An included file, folder or dashboard that does not exist.

A missing file stops Home Assistant from starting. Letter case counts, as it does on the live
host. A missing folder is silently taken as empty: that is an error when a folder with nearly
that name stands beside it, and otherwise a warning. A missing `themes` folder is not reported.
What git ignores is taken to be on the live host alone, and is skipped.
"""

from hassay.rules import Rule

RULE = Rule("missing-include", tier=0, impact="loading")
