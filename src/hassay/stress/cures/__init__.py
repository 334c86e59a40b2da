"""Changes that may cure a fault. None is offered until it has been tried."""
