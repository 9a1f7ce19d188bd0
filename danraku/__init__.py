"""danraku."""
