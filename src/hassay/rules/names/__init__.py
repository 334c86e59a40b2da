"""Variables, fields, attributes and ids that name nothing."""
