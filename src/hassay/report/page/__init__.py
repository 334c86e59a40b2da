"""HTML pages: the shell that they all share, and the page of a report."""
