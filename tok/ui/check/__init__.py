"""The controls and layout of the Check page."""
