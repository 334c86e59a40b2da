"""An operator or a filter that stands outside the braces, or braces within braces.

Only what is between `{{` and `}}` is worked out. `{{ a }} and {{ b }}` prints "True and True",
which meets no condition. Inside the braces a further pair, in quotes, is plain text.

Faulty:

```yaml
conditions: "{{ is_state('light.hall', 'on') }} and {{ is_state('light.porch', 'on') }}"
```

Cured:

```yaml
conditions: "{{ is_state('light.hall', 'on') and is_state('light.porch', 'on') }}"
```
"""

import re
from collections.abc import Iterator

from hassay.logic.templates.reads import TAKES
from hassay.privacy.masking import mask
from hassay.rules import Problem, rule
from hassay.rules.analysis.braces import operator_outside
from hassay.rules.analysis.running import each_template
from hassay.rules.analysis.sites import Site

_BRACES = re.compile(r"\{\{.+\}\}")


@rule("outside-braces", tier=2, severity="warning")
@each_template
def check(site: Site) -> Iterator[Problem]:
    if outside := operator_outside(site):
        words = " ".join(mask(outside.name).split())[:40]
        message = f"`{words}` is outside the braces, so it is printed, and not worked out"
        yield site.problem(words, message, "put the whole expression in one pair of braces")
    for quoted in site.expressions:
        text, parent = quoted.value.only, quoted.parent
        if quoted.kind != "constant" or not isinstance(text, str) or not parent:
            continue
        if (parent.callee in TAKES or parent.kind in ("==", "!=")) and _BRACES.search(text):
            message = (
                f"braces within braces are not worked out, so {site.quote(quoted)} is plain text"
            )
            # An id with braces in it cannot exist.
            is_an_id = TAKES.get(parent.callee) == "entity" and parent.operands[0] is quoted
            hint = "join the pieces with `~`, as in `'light.' ~ room`"
            yield site.problem(text.lower(), message, hint, "error" if is_an_id else None)
