"""The public einsum instances, from their repository at a pinned commit."""

import hashlib
import tempfile
from typing import Literal

from ..catalog.config import PublicInstances
from ..model.base import Record, Unavailable, UserError
from ..model.fingerprint import fingerprint
from ..model.places import public_instance, write_atomically
from .git import git, git_bytes, public

_NO_WAITING = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_HTTP_LOW_SPEED_LIMIT": "1000",
    "GIT_HTTP_LOW_SPEED_TIME": "30",
}


class Download(Record):
    kind: Literal["instances"]
    pins: PublicInstances

    @property
    def key(self) -> str:
        return fingerprint(self.pins)

    @property
    def about(self) -> str:
        return f"the public instances of {public(self.pins.repository)}"

    @property
    def installed(self) -> bool:
        return all(public_instance(sha256).exists() for sha256 in self.pins.files.values())

    def install(self) -> None:
        """Keeps each file that matches its checksum, even if another does not."""
        pins, wrong = self.pins, []
        with tempfile.TemporaryDirectory() as clone:
            try:
                git("init", "--bare", "--quiet", clone)
                fetch = ["fetch", "--quiet", "--depth=1", "--", pins.repository, pins.commit]
                git("--git-dir", clone, *fetch, env=_NO_WAITING)
                for name, sha256 in pins.files.items():
                    blob = f"{pins.commit}:{pins.folder}/{name}.json"
                    content = git_bytes("--git-dir", clone, "cat-file", "blob", blob)
                    if hashlib.sha256(content).hexdigest() == sha256:
                        write_atomically(public_instance(sha256), content)
                    else:
                        wrong.append(name)
            except UserError as error:
                cause = public(str(error).splitlines()[0])
                mend = "Run again with a network, or give a copy with --instances."
                raise Unavailable(f"the instance could not be fetched ({cause}). {mend}") from None
        if wrong:
            raise Unavailable(f"the fetched {', '.join(wrong)} did not match the pinned checksum")
