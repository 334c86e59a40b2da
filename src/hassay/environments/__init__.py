"""Building and caching an environment for each release."""
