format: 1
scenarios:
- id: 0
  start: "2026-10-25T00:00:00+01:00"
  step_minutes: 60.0
  battery: {capacity_kwh: 4.0, initial_kwh: 0.0, charge_kw: null, charge_efficiency: 1.0, discharge_efficiency: 1.0}
  inverter: {efficiency: 1.0}
  metric: {stored_energy_value: 0.0}
  series:
    load_kw: [0.5, 1.0, 2.0, 1.5]
    pv_kw: [0.0, 0.0, 0.0, 0.25]
    import_price: [0.1, 0.1, 0.3, 0.3]
    export_price: [0.05, 0.05, 0.05, 0.05]
