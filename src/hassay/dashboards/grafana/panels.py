"""The queries of a Grafana dashboard and the datasource that each runs on, in any schema."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from hassay.ha.domains import names
from hassay.source.nodes import Node

# Grafana saves a stub query in these panels, and never runs it.
_WITHOUT_QUERIES = names("alertlist annolist dashlist gettingstarted news row text welcome")
# A use of a variable. An export names one after a datasource, spaces and dots included.
VARIABLE = re.compile(r"\$\{([^}:]*)[^}]*\}|\$(\w+)|\[\[(\w+)(?::\w+)?\]\]")


def variable_name(use: re.Match[str]) -> str:
    return use[1] or use[2] or use[3] or ""


@dataclass(frozen=True)
class Datasource:
    """A reference to a datasource, which may be absent."""

    node: Node  # the uid, or the place where it is lacking
    type: str = ""

    @property
    def uid(self) -> str:
        """Old dashboards hold the datasource's name here."""
        return self.node.text.strip()

    @property
    def is_blank(self) -> bool:
        """Whether a uid was written, and is empty."""
        return isinstance(self.node.value, str) and not self.uid

    @property
    def is_mixed(self) -> bool:
        return self.uid == "-- Mixed --" or self.type == "mixed"

    @property
    def is_expression(self) -> bool:
        return self.uid in ("__expr__", "-100") or self.type == "__expr__"

    @property
    def is_built_in(self) -> bool:
        fixed = ("grafana", "-- Grafana --", "-- Dashboard --")
        return self.is_expression or self.uid in fixed or self.type == "grafana"


@dataclass(frozen=True)
class Target:
    """One query of a panel, a variable or an annotation."""

    role: Literal["panel", "variable", "annotation"]
    title: str
    query: Node  # the datasource's own fields, such as `query` and `rawQuery`
    datasource: Datasource  # the one that it runs on, which may be its panel's
    is_hidden: bool = False

    @property
    def owner(self) -> str:
        return f'the {self.role} "{self.title}"' if self.title else f"an untitled {self.role}"


@dataclass
class Dashboard:
    file: Node
    body: Node  # the dashboard itself, out of its envelope
    uid: str
    variables: dict[str, Node] = field(default_factory=dict)
    targets: list[Target] = field(default_factory=list)
    # Every reference as written, including those that another overrides.
    datasources: list[Datasource] = field(default_factory=list)
    # Their queries are stored in Grafana, not in the file.
    library_panels: list[Node] = field(default_factory=list)

    @property
    def inputs(self) -> Node:
        """The mapping that holds `__inputs`, if one does."""
        return self.file if "__inputs" in self.file else self.body


def read_dashboards(files: Iterable[Node]) -> Iterator[Dashboard]:
    return (dashboard for file in files if (dashboard := read_dashboard(file)))


def read_dashboard(file: Node) -> Dashboard | None:
    """None for a file that has the shape of no dashboard."""
    envelope = file["dashboard"] if file["dashboard"].is_mapping else file
    body = envelope["spec"] if envelope["spec"].is_mapping else envelope
    dashboard = Dashboard(file, body, body["uid"].text or envelope["metadata"]["name"].text)
    if body["elements"].is_mapping:
        _read_v2(dashboard)
    elif body["panels"].is_list or body["rows"].is_list:
        _read_v1(dashboard)
    else:
        return None
    return dashboard


def _read_v1(dashboard: Dashboard) -> None:
    body = dashboard.body
    for panel in _panels(body):
        _read_v1_panel(dashboard, panel)
    for variable in body["templating"]["list"].children():
        name = variable["name"].text
        dashboard.variables[name] = variable
        if variable["type"].text in ("query", "adhoc", "groupby"):
            query = variable["query"] if variable["query"].is_mapping else variable
            dashboard.targets.append(Target("variable", name, query, _note(dashboard, variable)))
    for annotation in body["annotations"]["list"].children():
        query = annotation["target"] if annotation["target"].is_mapping else annotation
        _add_annotation(dashboard, annotation, query, _note(dashboard, annotation))


def _panels(holder: Node) -> Iterator[Node]:
    """A collapsed row holds its panels, as does every row of the oldest schema."""
    for panel in (*holder["rows"].children(), *holder["panels"].children()):
        if panel.is_mapping:
            yield panel
            yield from _panels(panel)


def _read_v1_panel(dashboard: Dashboard, panel: Node) -> None:
    if "libraryPanel" in panel:
        dashboard.library_panels.append(panel)
    if panel["type"].text in _WITHOUT_QUERIES:
        return
    shared = _note(dashboard, panel)
    queries = [query for query in panel["targets"].children() if query.is_mapping]
    written = [_note(dashboard, query) for query in queries]
    # A panel's datasource overrides its queries'. Without one, the first query's stands in.
    overrides = bool(shared.uid) and not shared.is_mixed
    fallback = next((own for own in written if own.uid and not own.is_expression), shared)
    for query, own in zip(queries, written, strict=True):
        if own.is_expression or shared.is_mixed:
            datasource = own
        elif overrides:
            datasource = Datasource(shared.node, shared.type or own.type)
        else:
            datasource = own if own.uid or own.is_blank else fallback
        is_hidden = query["hide"].value is True
        dashboard.targets.append(Target("panel", panel["title"].text, query, datasource, is_hidden))


def _read_v2(dashboard: Dashboard) -> None:
    body = dashboard.body
    for element in body["elements"].children():
        panel = element["spec"]
        if "libraryPanel" in panel:
            dashboard.library_panels.append(panel)
        if panel["vizConfig"].first("group", "kind").text in _WITHOUT_QUERIES:
            continue
        for entry in panel["data"]["spec"]["queries"].children():
            spec = entry["spec"]
            dashboard.targets.append(
                Target(
                    "panel",
                    panel["title"].text,
                    spec["query"]["spec"],
                    _note_v2(dashboard, spec),
                    spec["hidden"].value is True,
                )
            )
    # Rows and tabs can have variables of their own.
    for holder in (body, *body["layout"].walk()):
        for variable in holder["variables"].children():
            _read_v2_variable(dashboard, variable)
    for annotation in body["annotations"].children():
        spec = annotation["spec"]
        _add_annotation(dashboard, spec, spec["query"]["spec"], _note_v2(dashboard, spec))


def _read_v2_variable(dashboard: Dashboard, variable: Node) -> None:
    spec = variable["spec"]
    name = spec["name"].text
    dashboard.variables[name] = spec
    if variable["kind"].text in ("QueryVariable", "AdhocVariable", "GroupByVariable"):
        datasource = _note_v2(dashboard, variable if "datasource" in variable else spec)
        dashboard.targets.append(Target("variable", name, spec["query"]["spec"], datasource))


def _add_annotation(
    dashboard: Dashboard, annotation: Node, query: Node, datasource: Datasource
) -> None:
    if not annotation["builtIn"].value:
        is_hidden = annotation["enable"].value is False
        title = annotation["name"].text
        dashboard.targets.append(Target("annotation", title, query, datasource, is_hidden))


def _note(dashboard: Dashboard, holder: Node, plugin: str = "") -> Datasource:
    """Records the holder's reference: a string, `{type, uid}` or, in schema v2, `{name}`."""
    reference = holder["datasource"]
    uid = reference.first("uid", "name") if reference.is_mapping else reference
    datasource = Datasource(uid, reference["type"].text or plugin)
    if uid.value is not None:
        dashboard.datasources.append(datasource)
    return datasource


def _note_v2(dashboard: Dashboard, spec: Node) -> Datasource:
    """v2alpha1 keeps the reference beside the query, and later versions inside it."""
    query = spec["query"]
    plugin = query.first("group", "kind").text
    holder = spec if "datasource" in spec or not query.is_mapping else query
    return _note(dashboard, holder, "" if plugin == "DataQuery" else plugin)
