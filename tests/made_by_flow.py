"""Helpers made on a real Home Assistant, as its UI makes them."""

import http.client

from hassay.live import web
from realhome import URL

FLOWS = "/api/config/config_entries/flow"


def make_helper(home, domain, *answers):
    """Gives its entry's id."""
    _, step = web.request(URL, FLOWS, home.token, {"handler": domain})
    for answer in answers:
        _, step = web.request(URL, f"{FLOWS}/{step['flow_id']}", home.token, answer)
    assert step["type"] == "create_entry", step
    return step["result"]["entry_id"]


def remove_entry(home, entry_id):
    connection = http.client.HTTPConnection(URL.removeprefix("http://"))
    path = f"/api/config/config_entries/entry/{entry_id}"
    connection.request("DELETE", path, headers=home.api.authorization)
    assert connection.getresponse().status == 200
    connection.close()
