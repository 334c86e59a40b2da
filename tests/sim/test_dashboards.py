"""Which dashboards and custom cards sim finds, and what it says of the rest."""

from hassay.project.project import Project
from hassay.sim.cards import Cards
from hassay.sim.dashboards import find_dashboards, plain
from support import write

VIEWS = "views: [{cards: []}]"


def stored(**data):
    return {"version": 1, "data": data}


def cards_of(folder, types, files):
    dashboard = {"views": [{"cards": [{"type": f"custom:{name}"} for name in types]}]}
    files = {"configuration.yaml": "sun:", "lovelace/wall.json": dashboard, **files}
    project = Project(write(folder, files))
    cards = Cards(project, project.dashboards)
    return [resource["url"] for resource in cards.resources], cards.notes


def test_each_dashboard_has_its_live_address_or_a_reason(tmp_path):
    outlines = [{"url_path": p, "title": "T", "config": {"views": []}} for p in ("my-tab", "my-ui")]
    files = {
        "configuration.yaml": """
            lovelace:
              mode: yaml
              dashboards:
                up-stairs: {mode: yaml, title: Up, filename: up/main.yaml}
                down-stairs: {mode: yaml, title: Down, filename: down/main.yaml}
                half-done: {mode: yaml, title: Half, filename: half.yaml}
            """,
        **dict.fromkeys(("ui-lovelace.yaml", "up/main.yaml", "down/main.yaml"), VIEWS),
        "half.yaml": "views: [",
        "lovelace/wall.json": {"views": []},
        ".storage/lovelace_dashboards": stored(items=[{"id": "my_ui", "url_path": "my-ui"}]),
        ".storage/lovelace.my_ui": stored(config={"views": [{"title": "Whole"}]}),
        "tests/fixtures/snapshot.json": {"format": 1, "dashboards": outlines}
        | {"states": [{"entity_id": "light.a", "state": "on"}]},
    }
    found = find_dashboards(Project(write(tmp_path, files)))
    assert {path: one.why_not for path, one in found.items()} == {
        **dict.fromkeys(("lovelace", "up-stairs", "down-stairs", "dashboard-wall", "my-ui"), ""),
        "half-done": "half.yaml does not load here",
        "my-tab": "the snapshot has only its outline; `hassay pull-dashboard my-tab` gets it",
    }
    assert plain(found["my-ui"].node) == {"views": [{"title": "Whole"}]}


def test_stored_resources_are_served_and_the_rest_are_named(tmp_path):
    urls = ["/hacsfiles/m/mushroom.js?hacstag=1", "https://cards.invalid/far-card.js?key=1"]
    files = {
        ".storage/lovelace_resources": stored(items=[{"url": url} for url in urls]),
        "www/community/m/mushroom.js": "define(`${prefix}-light-card`)",
        "www/unlisted.js": "customElements.define('near-card', Near)",
    }
    served, notes = cards_of(tmp_path, ["mushroom-light-card", "far-card", "near-card"], files)
    assert served == urls[:1]
    assert notes[0].startswith("resources not loaded: https://cards.invalid/far-card.js: ")
    assert notes[1].startswith("custom cards not found: far-card, near-card: ")


def test_with_no_list_of_resources_the_scripts_are_searched(tmp_path):
    files = {
        "www/community/a b/bundle.js": "customElements.define('near-card', Near)",
        "www/other.js": "customElements.define('unused-card', Unused)",
    }
    served, (note,) = cards_of(tmp_path, ["near-card", "far-card"], files)
    assert served == ["/local/community/a%20b/bundle.js"]
    assert note.startswith("custom cards not found: far-card: ")
