"""Values of one type that a template treats as another."""
