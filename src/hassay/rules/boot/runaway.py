"""An automation that loops without end, or a template that never finishes.

On a live system this freezes Home Assistant. The engine stops after 20,000 steps within one
virtual minute, or after a template has used 5 seconds of processor time.
"""

from hassay.rules import Rule

RULE = Rule("runaway", tier=4)
