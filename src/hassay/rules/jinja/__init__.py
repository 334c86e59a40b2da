"""Templates that Jinja reads otherwise than their author does."""
