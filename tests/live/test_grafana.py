"""A Grafana deploy, verified through the real sshd. Grafana itself is a stand-in."""

from fake_grafana import TOKEN, Grafana, dashboard
from site_under_test import contents


def test_a_grafana_deploy_is_verified_and_a_missing_datasource_stops_it(site, tmp_path):
    with Grafana(tmp_path / "provisioned") as grafana:
        settings = f"""{site.settings}[deploy.grafana]
            folder = "{grafana.folder}"
            url = "{grafana.url}"
            through_ssh = true
            query = true
            wait = 0
            """
        site.commit({"hassay.toml": settings, "grafana/energy.json": dashboard()})
        assert "3 tests passed" in site.deploy("--only", "grafana", GRAFANA_TOKEN=TOKEN)
        assert grafana.queries[0]["query"] == dashboard()["panels"][0]["targets"][0]["query"]
        first = contents(grafana.folder)
        assert first == contents(site.repository / "grafana")

        site.commit({"grafana/energy.json": dashboard("elsewhere")})
        output = site.deploy("--only", "grafana", GRAFANA_TOKEN=TOKEN, status=1)
        assert "uses elsewhere, which Grafana does not have" in output
        assert "Nothing was sent" in output
        assert contents(grafana.folder) == first
