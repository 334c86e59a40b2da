import json
import shutil
from collections import Counter

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from hassay.check.run import check
from hassay.dashboards.grafana.influx_queries import fixed_bound
from hassay.dashboards.grafana.panels import read_dashboard
from hassay.project.project import Project
from support import SHARED, findings, needs_shared, places, write

FILE = "grafana/home.json"
INFLUX = {"type": "influxdb", "uid": "influx"}
MIXED = {"type": "datasource", "uid": "-- Mixed --"}
GOOD = 'SELECT mean("value") FROM "W" WHERE $timeFilter'
FIXED = 'SELECT mean("value") FROM "W" WHERE time > now() - 1d'


def home(folder, dashboard):
    return write(folder, {"configuration.yaml": "sun:\n", FILE: json.dumps(dashboard, indent=1)})


def run(folder, dashboard):
    return findings(home(folder, dashboard), tiers=[0])


def at(folder, rule, text):
    """The place of a finding on the first line that holds `text`."""
    lines = (folder / FILE).read_text().split("\n")
    return rule, FILE, next(number for number, line in enumerate(lines, 1) if text in line)


def panel(*targets, datasource=INFLUX, **more):
    return {"title": "Power", "datasource": datasource, "targets": list(targets), **more}


def raw(query=GOOD, **more):
    return {"refId": "A", "rawQuery": True, "query": query, **more}


def v1(*panels, variables=(), **more):
    return {"panels": list(panels), "templating": {"list": list(variables)}, **more}


def v2(query=GOOD, uid="influx", variables=(), **more):
    data_query = {"kind": "DataQuery", "group": "influxdb", "spec": raw(query)}
    if uid is not None:
        data_query["datasource"] = {"name": uid}
    data = {"spec": {"queries": [{"spec": {"refId": "A", "query": data_query}}]}}
    elements = {"panel-1": {"kind": "Panel", "spec": {"title": "Power", "data": data}}}
    spec = {"elements": elements, "variables": list(variables), **more}
    return {"apiVersion": "dashboard.grafana.app/v2", "metadata": {"name": "home"}, "spec": spec}


def one(query, uid):
    return panel(raw(query), datasource={"type": "influxdb", "uid": uid})


def v2alpha1(query, uid):
    dashboard = v2(query, None)
    spec = dashboard["spec"]["elements"]["panel-1"]["spec"]["data"]["spec"]["queries"][0]["spec"]
    spec.update(datasource={"uid": uid}, query={"kind": "influxdb", "spec": raw(query)})
    return dashboard


SHAPES = {
    "plain": lambda *both: v1(one(*both)),
    "API reply": lambda *both: {"dashboard": v1(one(*both)), "meta": {}},
    "v1 resource": lambda *both: {"kind": "Dashboard", "spec": v1(one(*both))},
    "collapsed row": lambda *both: v1({"type": "row", "panels": [one(*both)]}),
    "legacy rows": lambda *both: {"rows": [{"panels": [one(*both)]}]},
    "named datasource": lambda query, uid: v1(panel(raw(query), datasource=uid)),
    "v2": v2,
    "bare v2": lambda *both: v2(*both)["spec"],
    "v2alpha1": v2alpha1,
}


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_every_schema_is_read(tmp_path, shape):
    assert run(tmp_path, shape(GOOD, "influx")) == []
    found = run(tmp_path, shape(FIXED, "influx"))
    assert places(found) == [at(tmp_path, "grafana-time-window", "now()")]
    found = run(tmp_path, shape(GOOD, "${DS_X}"))
    assert places(found) == [at(tmp_path, "grafana-placeholder", "DS_X")]
    found = run(tmp_path, shape(GOOD, " "))
    assert places(found) == [at(tmp_path, "grafana-datasource", '" "')]


@pytest.mark.parametrize(
    ("query", "bound"),
    [
        ("SELECT v FROM w WHERE time>now()-24h", "time>now()-24h"),
        ('SELECT v FROM w WHERE "time" >= NOW() -\n 7d GROUP BY time(1h)', '"time" >= NOW() - 7d'),
        ("SELECT v FROM w WHERE $timeFilter AND time > (now() - 1h)", "time > (now() - 1h)"),
        ("SELECT v FROM w WHERE now() - 1h < time", "now() - 1h < time"),
        ("SELECT v FROM w WHERE time > '2026-01-01' AND r = '$room'", "time > '2026-01-01'"),
        ("SELECT v FROM w WHERE time > 1767225600000ms GROUP BY $tag", "time > 1767225600000ms"),
        ("SELECT v FROM /it's/ WHERE a =~ /--/ AND time > now() - 1d", "time > now() - 1d"),
        (
            "SELECT v FROM w WHERE time > now() - interval '1 day'",
            "time > now() - interval '1 day'",
        ),
        ('from(bucket: "http://b") |> range(start: -1d)', "start: -1d"),
        ("from() |> range(start: 2026-01-01T00:00:00Z)", "start: 2026-01-01T00:00:00Z"),
        ("from() |> range(stop: v.timeRangeStop,\n start: today())", "start: today()"),
        ("from() |> range(start: v.timeRangeStart, stop: -1h)", "stop: -1h"),
        ("a = -3h\nb = a\nfrom() |> range(start: b)", "start: b"),
        (
            "from() |> range(start: date.sub(d: 1d, from: now()))",
            "start: date.sub(d: 1d, from: now())",
        ),
        ("from() |> filter(fn: (r) => r._time > 2026-01-01)", "r._time > 2026-01-01"),
    ],
)
def test_fixed_bounds(query, bound):
    assert fixed_bound(query) == bound


@pytest.mark.parametrize(
    "query",
    [
        "SELECT last(v) FROM w",
        "SELECT v FROM w WHERE $timeFilter AND time <= now() GROUP BY time(1d, now())",
        "SELECT v FROM w WHERE time >= ${__from}ms - 24h AND time <= ${__to}ms",
        "SELECT v FROM w WHERE time > '${__from:date:iso}'",
        "SELECT v FROM w WHERE time > now() - $period",
        "SELECT v FROM w WHERE time > now() - [[days]]d",
        "SELECT v FROM w WHERE $timeFilter -- was time > now() - 1d",
        "SELECT v FROM /* time > now() - 1d */ w WHERE $timeFilter",
        "SELECT v AS \"time > now() - 1d\" FROM w WHERE a = 'time > now() - 1d' AND uptime > 5",
        "from() |> range(start: v.timeRangeStart, stop: now()) // range(start: -1d)",
        'from() |> range(start: v.timeRangeStart) |> set(value: "range(start: -1d)")',
        "from() |> range(start: date.truncate(t: v.timeRangeStart, unit: 1d))",
        "from() |> range(start: -${days}d) |> map(fn: (r) => ({r with _time: now()}))",
        "s = date.sub(d: 1d, from: v.timeRangeStart)\nfrom() |> range(start: s)",
        "f = (s=-1d) => from() |> range(start: s)\nf(s: v.timeRangeStart)",
        "a = b\nb = a\nfrom() |> range(start: a)",
    ],
)
def test_bounds_that_follow_the_picker(query):
    assert fixed_bound(query) is None


def test_only_the_text_that_runs_is_read(tmp_path):
    left_over = [raw(FIXED, rawQuery=False), {"measurement": "W", "query": FIXED}]
    other = panel(raw(FIXED), datasource={"type": "loki", "uid": "logs"})
    assert run(tmp_path, v1(panel(*left_over), other)) == []
    flux = {"query": "from() |> range(start: -1d)"}
    built = {"measurement": "W", "tags": [{"key": "time", "operator": ">", "value": "now() - 2h"}]}
    found = run(tmp_path, v1(panel(flux, built, raw(FIXED, hide=True))))
    assert places(found) == [
        at(tmp_path, "grafana-time-window", text) for text in ("range(", "2h", "SELECT")
    ]
    assert [finding.severity for finding in found] == ["error", "error", "warning"]


@pytest.mark.parametrize("uid", ["$source", "${source}", "${source:raw}", "[[source]]"])
def test_a_placeholder_needs_its_variable(tmp_path, uid):
    assert run(tmp_path, v1(one(GOOD, uid), variables=[{"name": "source"}])) == []
    assert run(tmp_path, v2(uid=uid, variables=[{"spec": {"name": "source"}}])) == []
    row = {"spec": {"rows": [{"spec": {"variables": [{"spec": {"name": "source"}}]}}]}}
    assert run(tmp_path, v2(uid=uid, layout=row)) == []
    [finding] = run(tmp_path, v1(one(GOOD, uid), variables=[{"name": "sources"}]))
    assert (finding.rule, finding.hint) == (
        "grafana-placeholder",
        "did you mean the variable sources?",
    )


def test_each_placeholder_is_reported_once(tmp_path):
    dashboard = v1(
        one(GOOD, "${DS_SUN AND MOON}"),
        one(GOOD, "${DS_SUN AND MOON}"),
        variables=[
            {"name": "room", "type": "query", "datasource": {"uid": "${DS_ROOMS}"}},
            {"name": "bucket", "type": "constant", "query": "${VAR_BUCKET}"},
        ],
        annotations={"list": [{"name": "Doors", "datasource": "${DS_DOORS}"}]},
    )
    found = run(tmp_path, dashboard)
    names = ("DS_SUN", "DS_ROOMS", "VAR_BUCKET", "DS_DOORS")
    assert places(found) == [at(tmp_path, "grafana-placeholder", name) for name in names]
    assert "used 2 times" in found[0].message


@pytest.mark.parametrize(("block", "severity"), [([{"name": "DS_X"}], "error"), ([], "warning")])
def test_inputs(tmp_path, block, severity):
    found = run(tmp_path, {"dashboard": v1(panel(raw()), __inputs=block)})
    assert places(found) == [at(tmp_path, "grafana-inputs", "__inputs")]
    assert found[0].severity == severity


def test_effective_datasources(tmp_path):
    other, expression = {"uid": "other"}, {"type": "__expr__", "uid": "__expr__"}
    dashboard = v1(
        panel(raw(), raw(datasource=other), raw(datasource=expression)),
        panel(raw(datasource=other), raw(datasource=INFLUX), datasource=MIXED),
        panel(raw(), raw(datasource=other), datasource=None),
        panel({"refId": "A"}, datasource=None, type="text"),
        uid="energy",
    )
    assert run(tmp_path, dashboard) == []
    read = read_dashboard(Project(tmp_path).grafana[0])
    assert read.uid == "energy"
    assert [target.datasource.uid for target in read.targets] == [
        *("influx", "influx", "__expr__"),
        *("other", "influx"),
        *("other", "other"),
    ]


def test_queries_with_no_datasource(tmp_path):
    found = run(tmp_path, v1(panel(raw(), raw(refId="B"), datasource=None)))
    assert places(found) == [at(tmp_path, "grafana-datasource", "null")]
    found = run(tmp_path, v1(panel(raw(datasource=INFLUX), raw(datasource=None), datasource=MIXED)))
    assert places(found) == [at(tmp_path, "grafana-datasource", "null")]
    found = run(tmp_path, v2(uid=None))
    assert places(found) == [at(tmp_path, "grafana-datasource", '"query": {')]


@pytest.mark.parametrize("content", [{}, [], None, "text", {"panels": {}}, {"dashboard": {}}])
def test_a_file_that_is_no_dashboard(tmp_path, content):
    found = run(tmp_path, content)
    assert [(*places(found)[0], f.severity) for f in found] == [
        ("grafana-dashboard", FILE, 1, "error")
    ]


def test_library_panels_are_skipped_aloud(tmp_path):
    report = check(Project(home(tmp_path, v1({"libraryPanel": {"uid": "x"}}))), [0])
    assert [skip.what for skip in report.skipped] == [f"1 library panel in {FILE}"]


@needs_shared
@pytest.mark.parametrize(
    ("name", "errors", "panel_queries"),
    [
        ("jgodson-home-assistant", {}, 28),
        ("giantswarm-v2-schema", {}, 3),
        ("fritzbox-influxql-nested-rows", {"inputs": 1, "placeholder": 2}, 63),
        ("powerwall-flux-inputs", {"inputs": 1, "placeholder": 2, "time-window": 8}, 43),
    ],
)
def test_public_dashboards(tmp_path, name, errors, panel_queries):
    shutil.copy(SHARED / "grafana" / f"{name}.json", home(tmp_path, {}) / FILE)
    found = [finding for finding in findings(tmp_path, [0]) if finding.severity == "error"]
    assert Counter(finding.rule.removeprefix("grafana-") for finding in found) == errors
    targets = read_dashboard(Project(tmp_path).grafana[0]).targets
    assert sum(target.role == "panel" for target in targets) == panel_queries


KEYS = """dashboard spec panels rows elements targets datasource uid name type query rawQuery tags
    key value templating list annotations variables data queries kind __inputs libraryPanel"""
PIECES = ["time", ">", "now()", "-", "1d", "(", ")", "|>", "range(", "start", ":", "=", "'", "${"]
QUERIES = st.lists(st.sampled_from(PIECES), max_size=12).map(" ".join)
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | QUERIES,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=5)
    ),
    max_leaves=15,
)


@seed(1)
@settings(max_examples=80, deadline=None, database=None)
@given(ANY_JSON, QUERIES)
def test_any_json_gives_findings_and_never_a_crash(tmp_path_factory, value, query):
    folder = tmp_path_factory.mktemp("any")
    inside = v1(value, panel(value, raw(query), datasource=value), variables=[value])
    write(folder, {"grafana/v1.json": inside, "grafana/v2.json": v2(query, value, [value])})
    for finding in run(folder, value):
        assert finding.rule.startswith("grafana-")
        assert finding.hint
