"""CSV as spreadsheets save it, and the published answers for a real home."""

from datetime import datetime, timedelta

import pytest
from pytest import approx

from energy_support import bench, run
from hassay.base.errors import CannotRun
from hassay.energy.csv_import import import_series
from hassay.energy.template import Template
from support import SHARED, needs_shared, write

HEADER = "time,load_kw,pv_kw,import_price,export_price\n"
TIMES = [datetime(2026, 3, 13, 23) + timedelta(minutes=30 * step) for step in range(3)]
VALUES = ["0.5,0,0.1,0.05", "1.25,0,0.1,0.05", "0.75,2,-0.02,0"]


def table(times=TIMES, spec="%Y-%m-%d %H:%M:%S"):
    cells = (time if isinstance(time, str) else f"{time:{spec}}" for time in times)
    return HEADER + "".join(f"{cell},{VALUES[n % 3]}\n" for n, cell in enumerate(cells))


CLEAN = table()


def imported(folder, text, **options):
    (folder / "s.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return import_series(folder / "s.csv", Template(), **options)


@needs_shared
def test_the_published_costs_of_the_solar_home(tmp_path):
    data, scenarios = SHARED / "energy", tmp_path / "home.yaml"
    site = data / "solar-home-site.yaml"
    bench("import", data / "solar-home-30d.csv", "--template", site, "--output", scenarios)
    (best,) = run(scenarios, tmp_path / "a.json")
    (rule,) = run(scenarios, tmp_path / "b.json", "--planner", "self-consumption")
    assert best["cost"] / 30 == approx(0.35373358974, abs=1e-11)
    assert rule["cost"] / 30 == approx(0.56330692308, abs=1e-11)
    assert (best["soc_final"], rule["soc_final"]) == approx((4, 4.754))
    assert rule["metric_none"] / 30 == approx(1.62475, abs=1e-5)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", ";").replace(".", ","),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        "Meter readings\n\n" + CLEAN + ",,,,\n\nTotal,2.5,2,,\n",
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace(HEADER, "Timestamp,Load (kW),PV kW,Import Price,export-price\n"),
        CLEAN.replace(HEADER, HEADER + ",kW,kW,EUR/kWh,EUR/kWh\n"),
        CLEAN.replace("0.1,", "€0.10,").replace("-0.02", "(0.02)"),
        CLEAN.replace("-0.02", "\N{MINUS SIGN}2E-2"),
        CLEAN.replace("time,", "date,time,").replace(" ", ","),
        HEADER + "".join(reversed(CLEAN.splitlines(keepends=True)[1:])),
        table(spec="%d/%m/%Y %H:%M"),
        table(spec="%d.%m.%y %H:%M"),
        table(spec="%m/%d/%Y %I:%M:%S %p"),
        table(spec="%d %b %Y %H:%M"),
        table(spec="%a %d/%m/%Y %H:%M"),
        table(spec="%H:%M %m/%d/%Y"),
        table(spec="%d. %m. %Y %H:%M"),
        table(spec="%Y/%m/%d %H:%M"),
        table(["46094.958333", "46094.979167", "46095"]),
        table([*TIMES[:2], "2026-03-13 24:00"]),
        table([*TIMES[:2], "2026-03-13 23:59:59.997"]),
    ],
)
def test_every_spelling_gives_the_same_scenario(tmp_path, text):
    assert imported(tmp_path, text) == {
        "id": 0,
        "start": "2026-03-13T23:00:00",
        "step_minutes": 30,
        "series": {
            "load_kw": [0.5, 1.25, 0.75],
            "pv_kw": [0, 0, 2],
            "import_price": [0.1, 0.1, -0.02],
            "export_price": [0.05, 0.05, 0],
        },
    }


ONE_DAY = table(["01/02/2026 00:00", "01/02/2026 00:30"])
THOUSANDS = HEADER.replace(",", ";") + "2026-01-01 00:00;1,250;0;9;0\n2026-01-01 01:00;1;0;9;0\n"
AUTUMN = table([f"2026-10-25 {hour:02}:00" for hour in (0, 1, 1, 2)])
SPRING = table([f"2026-03-29 {hour:02}:00" for hour in (0, 2, 3, 4)])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (table([*TIMES, "2026-03-14 01:00"]), "row 5: .* gap: it is 60 minutes after row 4"),
        (table([*TIMES, "2026-03-14 00:10"]), "row 5: .* is out of step"),
        (table([*TIMES, TIMES[1]]), "row 5: .* repeats the time of row 3"),
        (table([TIMES[0], TIMES[0]]), "row 3: .* repeats the time of row 2"),
        (ONE_DAY, "row 2: time '01/02/2026 00:00' is ambiguous.*--date-order"),
        (THOUSANDS, "row 2: load_kw '1,250' could be a fraction or thousands"),
        (AUTUMN, "row 4: .* repeats .*--time-zone"),
        (SPRING, "row 3: .* gap.*--time-zone"),
        (table([*TIMES[:2], "########"]), "row 4: time '########' is not a date"),
        (table(["23:00", "23:30"]), "row 2: time '23:00' is not a date and time"),
        (table([*TIMES[:2], "2026-03-14 00:00Z"]), "row 4: .* offset"),
        (table(["13/03/2026 23:30", "31/02/2026 00:00"]), "row 3: .* is not a date"),
        (CLEAN.replace("1.25", ""), "row 3: load_kw '' is empty"),
        (CLEAN.replace("1.25", "nan"), "row 3: load_kw 'nan' is not a number"),
        (CLEAN.replace("1.25", "1e999"), "row 3: .* too large"),
        (CLEAN.replace("1.25", "1,25"), "row 3: there are more cells than headings"),
        (CLEAN.replace("1.25", '"1,25"'), "row 3: .* decimal mark"),
        (CLEAN.replace(",2,", ",-2,"), "row 4: pv_kw '-2' is negative"),
        (CLEAN.replace("load_kw", "load_kwh"), "no column load_kw; is load_kwh meant"),
        (CLEAN.replace(HEADER, HEADER + ",W,W,,\n"), "row 2: load_kw is in W"),
        (CLEAN.replace(HEADER, HEADER + ",,,EUR/MWh,\n"), "row 2: import_price is in EUR/MWh"),
        (CLEAN.replace("price\n", "price,pv_kw\n"), "two columns called pv_kw"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (HEADER, "at least two rows"),
        ("", "the file is empty"),
    ],
)
def test_faults_name_the_row(tmp_path, text, message):
    with pytest.raises(CannotRun, match=rf"s\.csv.*{message}"):
        imported(tmp_path, text)


def test_options_settle_what_is_ambiguous(tmp_path):
    assert imported(tmp_path, ONE_DAY, date_order="mdy")["start"] == "2026-01-02T00:00:00"
    assert imported(tmp_path, THOUSANDS, decimal=",")["series"]["load_kw"] == [1.25, 1]
    for text in (AUTUMN, SPRING):
        scenario = imported(tmp_path, text, time_zone="Europe/London")
        assert (scenario["step_minutes"], scenario["series"]["pv_kw"]) == (60, [0, 0, 2, 0])


@pytest.mark.parametrize("spec", ["%a %d/%m/%Y %H:%M", "%H:%M %d/%m/%Y", "%d %m %Y %H:%M"])
def test_no_spelling_of_a_date_is_taken_to_have_its_month_first(tmp_path, spec):
    text = table([datetime(2026, 2, 1, 0, 0), datetime(2026, 2, 1, 0, 30)], spec)
    with pytest.raises(CannotRun, match="is ambiguous"):
        imported(tmp_path, text)
    assert imported(tmp_path, text, date_order="dmy")["start"] == "2026-02-01T00:00:00"
    with pytest.raises(CannotRun, match="is not a date"):
        imported(tmp_path, text, date_order="ymd")


def test_an_unbroken_series_settles_the_date_order(tmp_path):
    text = table(["01/02/2026 23:00", "01/02/2026 23:30", "02/02/2026 00:00"])
    assert imported(tmp_path, text)["start"] == "2026-02-01T23:00:00"


def test_an_inverters_draw_at_night_counts_as_load(tmp_path):
    series = imported(tmp_path, CLEAN.replace("0.5,0,", "0.5,-0.01,"))["series"]
    assert (series["load_kw"][0], series["pv_kw"][0]) == (0.51, 0)


def test_a_failed_import_loses_nothing(tmp_path):
    write(tmp_path, {"bad.csv": ONE_DAY, "good.csv": CLEAN, "out.yaml": "old"})
    assert bench("import", tmp_path / "bad.csv", "--output", tmp_path / "out.yaml").status == 2
    assert bench("import", tmp_path / "good.csv", "--output", tmp_path / "good.csv").status == 2
    assert (tmp_path / "out.yaml").read_text() == "old"
    assert (tmp_path / "good.csv").read_text() == CLEAN
