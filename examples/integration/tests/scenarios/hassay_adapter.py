"""The generic adapter would do for comparing. This one adds the plan and the network."""

from datetime import timedelta

from hassay.scenarios.adapter import Adapter, Flow, Link, Network, Plan


class BatteryPlan(Adapter):
    def failure(self, states):
        status = states["sensor.plan_status"]["state"]
        return None if status == "success" else f"sensor.plan_status is {status}"

    def plan(self, states):
        def series(name):
            return self.points(states.get(f"sensor.{name}"))

        def part(name, sign):
            return {time: max(0, sign * value) for time, value in series(name).items()}

        if not series("grid_power"):
            return None
        return Plan(
            flows=[
                Flow("Solar", "solar", True, series("solar_power")),
                Flow("Discharge", "battery", True, part("battery_power", 1)),
                Flow("Import", "grid", True, part("grid_power", 1)),
                Flow("Load", "load", False, series("load_power")),
                Flow("Charge", "battery", False, part("battery_power", -1)),
                Flow("Export", "grid", False, part("grid_power", -1)),
            ],
            end=max(series("grid_power")) + timedelta(hours=1),
            buy=series("grid_buy_price"),
            sell=series("grid_sell_price"),
            charge={"Battery": series("battery_charge")},
            currency=states["sensor.plan_cost"]["attributes"]["unit_of_measurement"],
        )

    def network(self, states):
        kinds = {name: name.lower() for name in ("Grid", "Battery", "Solar", "Load")}
        links = [Link(name, "Home") for name in ("Grid", "Battery", "Solar")]
        links += [Link("Home", name) for name in ("Grid", "Battery", "Load")]
        return Network({**kinds, "Home": "node"}, links)


adapter = BatteryPlan()
