"""What the Edit page and its commands show."""
