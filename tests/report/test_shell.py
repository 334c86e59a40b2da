"""The shell of every page, and the measure that all pages are held to."""

import pytest

from browser import assert_reads_well
from hassay.report.page import shell

PAGE = """{% extends "shell.html.jinja" %}
{% block title %}A page{% endblock %}
{% block command %}test{% endblock %}
{% block verdict %}<h1>{{ text }}</h1>{% endblock %}
{% block main %}{{ main | safe }}{% endblock %}
"""


@pytest.fixture
def page_of(tmp_path):
    (template := tmp_path / "page.html.jinja").write_text(PAGE)
    return lambda main, text="Passed", **more: shell.render(template, main=main, text=text, **more)


def test_every_ink_can_be_read_on_every_ground(page_of, visit):
    colours = ("red", "amber", "green", "blue", "purple")
    swatches = "".join(
        f'<p style="color: var(--{ink}); background: var(--{ground})">{ink} on {ground}</p>'
        for ink in ("text", "soft", *colours)
        for ground in ("page", "card", "sunk", *(f"{colour}-tint" for colour in colours))
    )
    text = "<b>K\N{LATIN SMALL LETTER U WITH DIAERESIS}che</b>"
    html = page_of(swatches, text, script="document.title = 1 < 2")
    page = visit(html)
    assert_reads_well(page, "shell")
    assert html.isascii()
    assert (page.title(), page.inner_text("h1")) == ("true", text)


def test_the_measure_finds_each_fault(page_of, visit):
    faults = {
        "scrolls sideways": '<p style="width: 500px">wide</p>',
        "contrast": '<p style="color: #333">dark on dark</p>',
        "px high": '<p style="font-size: 6px">small</p>',
        "takes": '<p style="width: 2ch">light.turn_off</p>',
        "overprints": '<b style="position: absolute">Mon</b><b style="position: absolute">Tue</b>',
    }
    with pytest.raises(AssertionError) as failure:
        assert_reads_well(visit(page_of("".join(faults.values()))), "faulty")
    assert [fault for fault in faults if fault not in str(failure.value)] == []
