"""What takes the place of devices, brokers and databases."""
