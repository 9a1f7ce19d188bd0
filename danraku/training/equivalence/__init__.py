"""Labels, fitting and scoring for the relations between sentences."""
