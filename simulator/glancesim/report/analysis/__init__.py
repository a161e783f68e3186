"""An analysed glance log."""
