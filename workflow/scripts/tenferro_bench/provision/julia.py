"""Julia, and the packages of the libraries that need any."""

from typing import Literal

from ..model.base import Record
from .environments import Unavailable
from .libraries import LibraryWorker


class JuliaSetup(Record):
    kind: Literal["julia"]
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


def julia_worker(library: str) -> LibraryWorker[JuliaSetup]:
    return LibraryWorker(JuliaSetup(kind="julia", library=library), (library,), (library,), {}, "/")
