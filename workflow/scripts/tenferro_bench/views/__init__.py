"""What a report shows: its figures, words and tables. Markdown and HTML both render these."""
