"""What has changed between two versions, and what that can affect. Nothing here runs a home."""
