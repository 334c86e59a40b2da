"""Where a snapshot comes from: the API, stored files or a backup."""
