"""What a Lovelace dashboard names."""

from hassay.project.nodes import Node
from hassay.project.references import References


def add_dashboard(references: References, dashboard: Node) -> None:
    for node in dashboard.walk():
        references.add_entities(node["entity"])
