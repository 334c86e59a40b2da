import sys
from concurrent.futures import ThreadPoolExecutor

from hassay.base.progress import Advance, Notice, Output, emit, sent_to
from hassay.report.progress import show


def test_the_innermost_sink_hears_every_thread(capfd, monkeypatch):
    monkeypatch.setattr("hassay.base.progress._sinks", [])  # the pytest plugin has one
    outer, inner = [], []
    emit(Notice("nobody listens"))
    with sent_to(outer.append):
        with sent_to(inner.append), ThreadPoolExecutor() as pool:
            pool.submit(emit, Notice("from a thread")).result()
        emit(Output("after"))
    assert (outer, inner) == ([Output("after")], [Notice("from a thread")])
    assert capfd.readouterr() == ("", "")


def test_only_the_result_goes_to_standard_output_and_only_a_terminal_is_counted_to(
    capsys, monkeypatch
):
    halfway = Advance("stressed", 1000, 2000, "automation")
    for event in (Notice("installing a\x1b[2J"), halfway, Output("Deployed")):
        show(event)
    assert capsys.readouterr() == ("Deployed\n", "hassay: installing a\ufffd[2J\n")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    show(halfway)
    assert capsys.readouterr() == ("", "hassay: stressed 1,000 of 2,000 automations\n")
