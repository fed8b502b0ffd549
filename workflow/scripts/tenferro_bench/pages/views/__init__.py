"""What a report shows: its figures, words and tables. Markdown and HTML both render these."""

SENTENCES: dict[str, object] = {
    "A_TRIAL": "A trial, not a published result:",
    "ABOUT_RATIOS": (
        "A ratio is tenferro's time over that of the fastest other library, so above 1 tenferro is "
        "slower. Eager calls are set against eager calls, and compiled ones against compiled ones."
    ),
    "ABOUT_REGIMES": (
        "A ratio measures latency if the least possible call takes over half of either time, and "
        "otherwise throughput."
    ),
    "PURPOSES": {
        "reproduce": "Measure it again",
        "compare": "Get a verdict",
        "bisect": "Find the commit",
        "explain": "Find the function",
    },
}
"""Those that several pages have. Every template knows them by these names."""
