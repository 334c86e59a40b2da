"""A key given twice, so that the first value is lost.

A second `template:` in configuration.yaml discards everything under the first, and Home
Assistant only logs it. The same happens between the files of `!include_dir_merge_named`.
Merge the two, or label the second (`template heating:`), or move it to a package.
Overriding a key from a `<<` merge is fine. Two equal values give a warning.
"""

from hassay.rules import Rule

RULE = Rule("duplicate-key", tier=0)
