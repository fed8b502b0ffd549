"""What the plots share: a figure whose SVG has the same bytes on every machine."""

import io
import re
from collections import Counter
from collections.abc import Callable, Iterable

import matplotlib.style
from matplotlib.figure import Figure

from ...model.text import one_line

_STYLE = {
    "svg.hashsalt": "tenferro-bench",  # Without it, the ids in the file are random.
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
}
_WIDTH = 8.5


def svg(height: float, draw: Callable[[Figure], object]) -> str:
    """Give margins in inches, because a layout engine would measure this machine's fonts."""
    with matplotlib.style.context(["default", _STYLE]):
        figure, text = Figure(figsize=(_WIDTH, height)), io.StringIO()
        draw(figure)
        figure.savefig(text, format="svg", metadata=dict.fromkeys(["Date", "Creator"]))
    return text.getvalue()


def label(text: str, longest: int) -> str:
    """A long one loses its middle, since names that begin alike differ at their ends."""
    line, end = one_line(text), longest // 2
    return line if len(line) <= longest else f"{line[: longest - end - 1]}…{line[-end:]}"


def labels(texts: Iterable[str], longest: int) -> list[str]:
    """A long one loses those later words that most others have too, so that what differs stays."""
    split = [re.split(r"(?<=[/ ])", one_line(text)) for text in texts]
    having = Counter(word for words in split for word in set(words))

    def shortened(words: list[str]) -> str:
        line = "".join(words)
        for at in sorted(range(len(words) - 1, 0, -1), key=lambda at: -having[words[at]]):
            if len(line) > longest and having[words[at]] > 2:
                words[at] = "…"
                line = re.sub("…+", "…", "".join(words))
        return label(line, longest)

    return list(map(shortened, split))
