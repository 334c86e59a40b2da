"""Names that the integration's parts share."""

DOMAIN = "battery_plan"
# The settings that name a sensor with an hourly `forecast`, and then the one for the charge.
FORECASTS = ("buy_price", "sell_price", "solar", "load")
SOURCES = (*FORECASTS, "state_of_charge")
LIMITS = ("capacity_kwh", "power_kw", "import_limit_kw")
