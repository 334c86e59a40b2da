"""A YAML file that Home Assistant cannot read.

One such file anywhere in the configuration starts Home Assistant in recovery mode, with no
automations. The place shown is where the parser gave up, so the slip is often just before it.
A value that starts with `{{`, or holds `: ` or ` #`, needs quotes.
"""

from hassay.rules import Rule

RULE = Rule("yaml-syntax", tier=0, impact="loading")
