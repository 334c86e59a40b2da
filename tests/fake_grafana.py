"""A stand-in for Grafana, which follows its documented HTTP API and provisions from a folder."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOKEN = "glsa_plantedLiveToken"


def dashboard(
    datasource="influx", title="Energy", query='SELECT "value" FROM "W" WHERE $timeFilter'
):
    reference = {"type": "influxdb", "uid": datasource}
    target = {"refId": "A", "datasource": reference, "rawQuery": True, "query": query}
    panel = {
        "id": 1,
        "type": "stat",
        "title": "Power",
        "datasource": reference,
        "targets": [target],
    }
    return {"uid": "energy", "title": title, "schemaVersion": 39, "panels": [panel]}


def as_stored(spec):
    """What Grafana's admission hook does to a resource, short of changing its schema."""
    blank = {"fieldConfig": {"defaults": {}, "overrides": []}, "targets": [{"refId": "A"}]}
    stored = {"editable": True, **{key: value for key, value in spec.items() if key != "uid"}}
    if "panels" in spec:
        panels = [{k: v for k, v in p.items() if v != blank.get(k)} for p in spec["panels"]]
        stored["panels"] = sorted(panels, key=lambda panel: panel["gridPos"]["y"])
    return stored


class Grafana(ThreadingHTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), _Handler)
        folder.mkdir(exist_ok=True)
        self.folder, self.url = folder, f"http://127.0.0.1:{self.server_port}"
        self.datasources = [{"id": 1, "uid": "influx", "name": "InfluxDB", "type": "influxdb"}]
        self.result = {"frames": [{"data": {"values": [[1, 2], [None, 40.5]]}}]}
        self.queries, self.redirect = [], None
        self.saved = []  # dashboards in its database that no file has replaced
        self.meta = {}
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def answer(self, path, body):
        if path == "/api/datasources":
            return 200, self.datasources
        if path == "/api/ds/query":
            self.queries += body["queries"]
            return 400 if "error" in self.result else 200, {"results": {"A": self.result}}
        provisioned = (json.loads(file.read_text()) for file in self.folder.glob("*.json"))
        for saved in (*self.saved, *provisioned):
            if path == f"/api/dashboards/uid/{saved.get('uid')}":
                return 200, {"dashboard": {**saved, "id": 7, "version": 3}, "meta": self.meta}
            name = saved.get("metadata", {}).get("name")
            if path == f"/apis/{saved.get('apiVersion')}/namespaces/default/dashboards/{name}":
                return 200, {**saved, "spec": as_stored(saved["spec"])}
        return 404, {"message": "Dashboard not found"}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, reply = 401, {"message": "Invalid API key"}
        if self.headers["Authorization"] == f"Bearer {TOKEN}":
            status, reply = self.server.answer(self.path, body and json.loads(body))
        self.send_response(302 if self.server.redirect else status)
        if self.server.redirect:
            self.send_header("Location", self.server.redirect)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass
