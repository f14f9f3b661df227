"""What surrounds every page: navigation, links and the sidebar."""
