"""The weekly business review, with a shop's saved questions."""
