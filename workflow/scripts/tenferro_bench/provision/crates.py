"""The Rust workers of libraries other than tenferro."""

from typing import Literal

from ..model.base import Record
from .environments import Unavailable
from .libraries import LibraryWorker


class Crate(Record):
    kind: Literal["crate"]
    library: str

    @property
    def key(self) -> str:
        return self.library

    @property
    def about(self) -> str:
        return self.library

    @property
    def installed(self) -> bool:
        return False

    def install(self) -> None:
        raise Unavailable(f"{self.library} has no worker")


def crate_worker(library: str) -> LibraryWorker[Crate]:
    return LibraryWorker(Crate(kind="crate", library=library), (library,), (library,), {}, "/")
