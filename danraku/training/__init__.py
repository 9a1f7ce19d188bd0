"""Labels, fitting, scoring and the papers' experiments."""
