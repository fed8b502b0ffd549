"""What the results look like: the views, and their forms as reports, as a site and as tables."""
