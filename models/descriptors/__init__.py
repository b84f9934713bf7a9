"""Ways of describing motion as vectors."""
