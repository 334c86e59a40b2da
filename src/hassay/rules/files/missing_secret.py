"""A `!secret` that the secrets file does not hold.

Home Assistant does not start with an undefined secret. hassay looks in
`tests/fixtures/ci_secrets.yaml` and in `secrets.yaml`, and the name must be in each one that
exists. Missing from the dummy file alone is a warning, since only CI would fail. With neither
file, values are made up.
"""

from hassay.rules import Rule

RULE = Rule("missing-secret", tier=0)
