"""A dashboard file that is not valid JSON.

JSON allows no comments, no comma before a closing bracket, and only double quotes.
"""

from hassay.rules import Rule

RULE = Rule("json-syntax", tier=0, impact="loading")
