"""CSV as spreadsheets save it, and the published answers for a real home."""

from datetime import UTC, datetime, timedelta
from random import Random
from zoneinfo import ZoneInfo

import pytest
from pytest import approx

from energy_support import bench, run
from hassay.base.errors import CannotRun
from hassay.energy.inputs.template import SiteTemplate
from hassay.energy.series.table import import_series
from support import SHARED, needs_shared, write

HEADER = "time,load_kw,pv_kw,import_price,export_price\n"
TIMES = [datetime(2026, 3, 13, 23) + timedelta(minutes=30 * step) for step in range(3)]
VALUES = ["0.5,0,0.1,0.05", "1.25,0,0.1,0.05", "0.75,2,-0.02,0"]


def table(times=TIMES, spec="%Y-%m-%d %H:%M:%S"):
    cells = (time if isinstance(time, str) else f"{time:{spec}}" for time in times)
    return HEADER + "".join(f"{cell},{VALUES[n % 3]}\n" for n, cell in enumerate(cells))


def ranges(spec, minutes=30):
    return table([spec.format(time, time + timedelta(minutes=minutes)) for time in TIMES])


CLEAN = table()


def imported(folder, text, **options):
    (folder / "s.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return import_series(folder / "s.csv", SiteTemplate(), **options)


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
        "```csv\n" + CLEAN.replace("-0.02", "0.02-") + "```\n",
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
        table(spec="%d-%b-%y %H:%M"),
        table(spec="%y-%m-%d %H:%M"),
        table(spec='"%A, %B %dth, %Y at %I:%M %p"'),
        table(spec="Freitag %d.%m.%Y %H:%M Uhr"),
        table(spec="%Y%m%d %H:%M"),
        table(spec="%Y%m%d%H%M"),
        ranges("{0:%Y-%m-%d %H:%M}-{1:%H:%M}"),
        ranges("{0:%Y-%m-%d %H:%M} \N{EN DASH} {1:%H:%M}"),
        ranges("{0:%d.%m.%Y %H:%M} - {1:%d.%m.%Y %H:%M}"),
        ranges("{0:%m/%d/%Y %I:%M %p} to {1:%I:%M %p}"),
        ranges("{0:%Y-%m-%dT%H:%M:%S}/{1:%Y-%m-%dT%H:%M:%S}"),
        ranges("{0:%Y-%m-%d %H:%M}-{1:%H:%M}", minutes=29),
        ranges("{0:%Y-%m-%d},{0:%H:%M}-{1:%H:%M}").replace("time,", "date,time,"),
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
        (CLEAN.replace(HEADER, HEADER + ",Watts,Watts,,\n"), "row 2: load_kw is in Watts"),
        (
            CLEAN.replace(HEADER, HEADER + "\nUTC+1,[kW],Watt-hours,,\n"),
            "row 3: pv_kw is in Watt-h",
        ),
        (CLEAN.replace(HEADER, HEADER + ",,,p/kWh,£/kWh\n"), "row 2: .* must be in one unit"),
        (CLEAN.replace("1.25", "1250"), "row 3: load_kw '1250' looks like watts"),
        (CLEAN.replace("1.25", "1250 W"), "row 3: .* has the unit W"),
        (CLEAN.replace("0.1,", "10p,"), "row 2: .* has the unit p"),
        (CLEAN.replace("0.1,", "24,"), "import_price is about 24 .* pence or cents"),
        (CLEAN.replace("0.05", "5"), "export_price is about 5 .* pence or cents"),
        (CLEAN.replace("0.1,", "£0.10,").replace("0.05", "5"), "row 2: .* beside prices in £"),
        (CLEAN.replace("0.1,", "£0.10,").replace("0.05", "€0.05"), "row 2: .* another currency"),
        (ranges("{0:%Y-%m-%d %H:%M}-{1:%H:%M}", 15), "row 2: .* range of 15 minutes"),
        (table(spec="%Y-%m-%d %H:%M CET"), "row 2: .* zone as CET"),
        (table(spec="%Y-%m-%d %H.%M"), "row 2: .* is not a date"),
        (table(spec="%Y-%m-%d %H:%M+23:00"), "row 2: .* is not a date"),
        (table(["26/03/14 10:00", "26/03/14 10:30"]), "2014-03-26 or 2026-03-14.*dmy or ymd"),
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


@pytest.mark.parametrize(
    ("written", "offset"),
    [
        *(
            (each, "+01:00")
            for each in (" UTC+01:00", " GMT+0100", " UTC+1", " (UTC+01:00)", "+01")
        ),
        *((each, "-05:00") for each in ("-05:00", " -05:00", " GMT-5", " UTC\N{MINUS SIGN}05:00")),
        (" GMT+0530 (India Standard Time)", "+05:30"),
        (" UTC", "+00:00"),
    ],
)
def test_an_offset_keeps_its_sign(tmp_path, written, offset):
    scenario = imported(tmp_path, table(spec=f"%Y-%m-%d %H:%M{written}"))
    assert (scenario["start"], scenario["step_minutes"]) == (f"2026-03-13T23:00:00{offset}", 30)


def test_two_rows_of_ranges_are_not_offsets(tmp_path):
    scenario = imported(tmp_path, table(["2026-03-14 10:00-11:00", "2026-03-14 11:00-12:00"]))
    assert (scenario["start"], scenario["step_minutes"]) == ("2026-03-14T10:00:00", 60)


def test_a_row_of_units_is_believed(tmp_path):
    text = CLEAN.replace(HEADER, HEADER + ",kW,kW,p/kWh,p/kWh\n").replace("0.1,", "24,")
    scenario = imported(tmp_path, text.replace("1.25", "1250"))
    assert scenario["prices_in_cents"] and scenario["series"]["load_kw"][1] == 1250


def test_rows_over_a_clock_change_keep_their_order_or_are_refused(tmp_path):
    changes = {"Europe/London": (10, 25, 1), "America/New_York": (11, 1, 6)}
    changes |= {"Europe/Berlin": (3, 29, 1), "Australia/Sydney": (4, 4, 16)}
    for seed in range(200):
        draw = Random(seed)
        zone, minutes = draw.choice([*changes]), draw.choice([15, 30, 60])
        step, early = timedelta(minutes=minutes), draw.randint(1, 9)
        first = datetime(2026, *changes[zone], tzinfo=UTC) - early * step
        times = [
            (first + n * step).astimezone(ZoneInfo(zone)) for n in range(early + draw.randint(5, 9))
        ]
        rows = [f"{time:%Y-%m-%d %H:%M},{n},0,1,1\n" for n, time in enumerate(times)]
        by_a_spreadsheet = sorted(rows, key=lambda row: row[:16], reverse=True)
        for order in (rows, rows[::-1], by_a_spreadsheet):
            try:
                scenario = imported(tmp_path, HEADER + "".join(order), time_zone=zone)
            except CannotRun as error:
                assert order is by_a_spreadsheet or (minutes == 60 and order is not rows), seed
                assert "comes twice" in str(error)
            else:
                assert scenario["series"]["load_kw"] == [*range(len(rows))], seed
                assert datetime.fromisoformat(scenario["start"]) == first, seed


def test_an_inverters_draw_at_night_counts_as_load(tmp_path):
    series = imported(tmp_path, CLEAN.replace("0.5,0,", "0.5,-0.01,"))["series"]
    assert (series["load_kw"][0], series["pv_kw"][0]) == (0.51, 0)


def test_a_failed_import_loses_nothing(tmp_path):
    write(tmp_path, {"bad.csv": ONE_DAY, "good.csv": CLEAN, "out.yaml": "old"})
    assert bench("import", tmp_path / "bad.csv", "--output", tmp_path / "out.yaml").status == 2
    assert bench("import", tmp_path / "good.csv", "--output", tmp_path / "good.csv").status == 2
    assert (tmp_path / "out.yaml").read_text() == "old"
    assert (tmp_path / "good.csv").read_text() == CLEAN
