"""Files past the stated limits, under a cap on processor time and memory."""

import pytest

from energy_support import capped, sparse
from support import write

HEADER = "time,load_kw,pv_kw,import_price,export_price\n"
DOUBLING = "a0: &a0 [1, 1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
COMMANDS = {
    "s.yaml": ("run", "--scenarios", "s.yaml"),
    "t.yaml": ("run", "--template", "t.yaml"),
    "s.csv": ("import", "s.csv", "--output", "out.yaml"),
    "r.json": ("compare", "r.json", "r.json"),
}
PAST = [
    ("s.yaml", 2001, "the limit is 2,000 MB"),
    ("s.yaml", lambda: "scenarios: " + "[ " * 5_000_000, "the limit is 100 levels"),
    ("s.yaml", lambda: "scenarios:\n- [" + "10," * 12_000_000, "the limit is 1,000,000"),
    ("t.yaml", 51, "the limit is 50 MB"),
    ("t.yaml", lambda: DOUBLING + "soc_max: 5\nnum_cars: *a60\n", "the limit is 5,000,000"),
    ("s.csv", 31, "the limit is 30 MB"),
    ("s.csv", lambda: HEADER + "1,1,1,1,1\n" * 2_000_000, "the limit is 110,000 rows"),
    ("r.json", 501, "the limit is 500 MB"),
    ("r.json", lambda: "[" * 5_000_000, "the limit is 100 levels"),
]


@pytest.mark.parametrize(("name", "content", "message"), PAST, ids=range(len(PAST)))
def test_a_file_past_a_limit_is_refused_quickly(tmp_path, name, content, message):
    if callable(content):
        write(tmp_path, {name: content().encode()})
    else:
        sparse(tmp_path / name, content)
    done = capped("bench", *COMMANDS[name], cwd=tmp_path)
    assert done.status == 2 and f"hassay: {name}" in done.err and message in done.err
