"""From a repository to the live home: plan, transfer, activate, roll back."""
