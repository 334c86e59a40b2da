"""A file in an included folder that Home Assistant silently leaves out.

`!include_dir_merge_list` drops a file that is not a list, and `!include_dir_merge_named` drops
one that is not a mapping. Every folder include passes over names that do not end in `.yaml`;
a `.yml` file gives a warning.
"""

from hassay.rules import Rule

RULE = Rule("ignored-file", tier=0)
