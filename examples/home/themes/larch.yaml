Larch:
  primary-color: "#3f6b4f"
  accent-color: "#d98e32"
