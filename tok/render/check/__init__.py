"""What the Check page draws."""
