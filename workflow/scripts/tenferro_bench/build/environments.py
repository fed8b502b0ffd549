"""Pinned environments, installed into the cache with no conda on the machine."""

import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Literal

import yaml

from ..host import locks
from ..model.base import Record, Unavailable, UserError
from ..model.fingerprint import file_fingerprint, fingerprint
from ..model.places import BUNDLED, cache, own_folder, write_atomically

_NOT_FOR_THIS_HOST = re.compile(
    r"Cannot solve|wheel for the current platform|matching platform tag"
)
_TRY_AGAIN = "Check the network and the free disk space, then run the same command again."


class Environment(Record):
    """Packages from conda-forge and then, into their Python, from PyPI."""

    kind: Literal["environment"]
    name: str
    packages: tuple[str, ...]
    """Empty on a platform that has no build of it."""
    requirements: str | None = None
    """The fingerprint of envs/NAME.txt, if there is one."""

    @property
    def key(self) -> str:
        pins = [self.packages, *filter(None, [self.requirements])]
        return f"{self.name}-{fingerprint(*pins)}"

    @property
    def about(self) -> str:
        return f"the pinned {self.name} environment"

    @property
    def python(self) -> Path:
        return self.prefix / "bin/python"

    @property
    def prefix(self) -> Path:
        return cache() / "envs" / self.key

    @property
    def installed(self) -> bool:
        return (self.prefix / ".installed").exists()

    def install(self) -> None:
        if self.installed:
            return
        if not self.packages:
            raise Unavailable(f"{self.name} has no build for this platform, {this_platform()}")
        try:
            with locks.hold(self.prefix.with_name(f"{self.key}.lock"), "another set-up"):
                if not self.installed:
                    self._install_anew()
        except Exception as error:  # rattler's errors share no narrower base.
            mend = "" if _NOT_FOR_THIS_HOST.search(str(error)) else f"\n{_TRY_AGAIN}"
            raise Unavailable(f"could not install {self.name}: {error}".strip() + mend) from error

    def _install_anew(self) -> None:
        import asyncio  # It would slow every job's start.

        # Packages bake their prefix in, so an environment cannot be made aside and moved.
        shutil.rmtree(self.prefix, ignore_errors=True)
        asyncio.run(self._install())
        if self.requirements:
            self._install_requirements()
        write_atomically(self.prefix / ".installed", "")

    def _install_requirements(self) -> None:
        uv = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--compile-bytecode"]
        pins = ["--require-hashes", "--requirement", str(_requirements(self.name))]
        done = subprocess.run([*uv, "--python", self.python, *pins], capture_output=True, text=True)
        if done.returncode:
            raise OSError(done.stderr)

    async def _install(self) -> None:
        import rattler

        index, packages = (own_folder(cache() / "downloads" / n) for n in ("index", "packages"))
        records = await rattler.solve(
            ["conda-forge"],
            self.packages,
            gateway=rattler.Gateway(cache_dir=index),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, self.prefix, cache_dir=packages, show_progress=False)


def this_platform() -> str:
    """conda-forge's name for this kind of machine."""
    system = "osx" if sys.platform == "darwin" else sys.platform
    return f"{system}-{platform.machine().replace('x86_64', '64')}"


def pinned(name: str, platform_name: str | None = None) -> Environment:
    platform_name = platform_name or this_platform()
    if not (path := BUNDLED / "envs" / f"{name}.yaml").exists():
        raise UserError(f"there is no envs/{path.name}; write it, or give the backend a `python`")
    pins = yaml.load(path.read_bytes(), yaml.CSafeLoader)
    extra = _requirements(name)
    return Environment(
        kind="environment",
        name=name,
        packages=pins.get(platform_name, ()),
        requirements=file_fingerprint(extra) if extra.exists() else None,
    )


def _requirements(name: str) -> Path:
    return BUNDLED / "envs" / f"{name}.txt"
