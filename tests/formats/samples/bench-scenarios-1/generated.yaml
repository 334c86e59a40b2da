format: 1
scenarios:
- id: 0
  seed: 7
  labels: {import: "two-rate", export: "two-rate"}
  start: "2026-10-16T00:00:00"
  step_minutes: 60
  prices_in_cents: true
  battery: {capacity_kwh: 8.2, initial_kwh: 7.544, charge_kw: 4.8, discharge_kw: 3.1}
  inverter: {limit_kw: 3.0, hybrid: true}
  grid: {export_kw: 3.68}
  series:
    load_kw: [0.4, 0.412, 0.425]
    pv_kw: [0.0, 0.0, 0.0]
    pv10_kw: [0.0, 0.0, 0.0]
    import_price: [8.13, 8.13, 8.13]
    export_price: [6.54, 6.54, 6.54]
    carbon_g_kwh: [197.0, 197.0, 197.0]
- id: 1
  seed: 8
  labels: {import: "flat", export: "two-rate"}
  start: "2026-12-20T00:00:00"
  step_minutes: 60
  prices_in_cents: true
  battery: {capacity_kwh: 10.0, initial_kwh: 3.2, charge_kw: 2.5, discharge_kw: 1.8}
  inverter: {limit_kw: 8.0, hybrid: false}
  grid: {export_kw: 8.0}
  series:
    load_kw: [0.17, 0.167, 0.163]
    pv_kw: [0.0, 0.0, 0.0]
    pv10_kw: [0.0, 0.0, 0.0]
    import_price: [31.77, 31.77, 31.77]
    export_price: [5.16, 5.16, 5.16]
    carbon_g_kwh: [167.0, 167.0, 167.0]
