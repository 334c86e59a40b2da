"""What the rules on templates share. It holds no rule."""
