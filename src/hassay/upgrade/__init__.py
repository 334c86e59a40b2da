"""`hassay upgrade`: what breaks between a home's release of Home Assistant and another."""
