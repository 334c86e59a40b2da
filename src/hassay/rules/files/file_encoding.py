"""A file that is not UTF-8 text.

Home Assistant reads every file as UTF-8 and refuses to start on anything else. Save the file
again as UTF-8. A byte-order mark and Windows line ends are both fine.
"""

from hassay.rules import Rule

RULE = Rule("file-encoding", tier=0, impact="loading")
