"""The site's folder. It is made whole under another name, and only a site of ours is replaced."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ...model.base import UserError
from ...model.places import drafted

_MARK = ".tenferro-bench-site"
_DOMAIN = "CNAME"
"""GitHub Pages' file, which is carried over."""
_MACOS_METADATA = ".DS_Store"
_TOP = {
    _MARK,
    _MACOS_METADATA,
    ".nojekyll",
    "index.html",
    "status.html",
    "cases.html",
    "comparisons.html",
}
_TOP |= {"logs", "reports", "runs", "static", _DOMAIN}


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """Gives a draft to fill, which takes the folder's place unless something goes wrong."""
    _check_ours(folder)
    # A link stays, and leads to the new site.
    with drafted(folder.resolve(), replacing=True) as draft:
        (draft / _MARK).write_text("`tenferro-bench site` replaces this folder.\n")
        (draft / ".nojekyll").touch()
        yield draft
        _check_ours(folder)
        if (folder / _DOMAIN).exists():
            shutil.copy(folder / _DOMAIN, draft)


def is_a_site(folder: Path) -> bool:
    return (folder / _MARK).exists()


def _check_ours(folder: Path) -> None:
    if not folder.exists():
        return
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder; name another")
    names = {path.name for path in folder.iterdir()}
    if _MARK not in names and names - {_MACOS_METADATA, _DOMAIN}:
        raise UserError(f"{folder} is not empty, and is no site of ours; name another folder")
    if added := sorted(names - _TOP):
        raise UserError(f"{folder / added[0]} is no part of the site; move it, or name another")
