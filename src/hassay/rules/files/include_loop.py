"""Files that include each other.

Home Assistant recurses until it fails, and starts in recovery mode. A folder include also
loops when the including file is inside that folder.
"""

from hassay.rules import Rule

RULE = Rule("include-loop", tier=0, impact="loading")
