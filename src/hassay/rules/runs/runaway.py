"""An automation that loops without end, or a template that never finishes.

On a live system this freezes Home Assistant. The engine switches a loop off after 20,000 steps
within one virtual minute, or 1,000 changes of one computed entity, and goes on. It gives up
when a template has used 5 seconds of processor time.
"""

from hassay.rules import Rule

RULE = Rule("runaway", tier=4)
