- id: hassay
  name: hassay
  description: Check a Home Assistant configuration (tiers 0, 2 and 3; no Home Assistant needed)
  entry: hassay check --tier 0,2,3
  language: python
  pass_filenames: false
  # Deleting a file can break the home too, and pre-commit matches no pattern against deletions.
  always_run: true
