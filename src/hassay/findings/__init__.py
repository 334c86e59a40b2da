"""What hassay has found, and which findings a repository has accepted."""
