"""Pinned conda-forge environments, installed into the cache with no conda on the machine."""

import asyncio
import platform
import shutil
import sys
from pathlib import Path

import yaml

from ..model.base import Record, UserError
from ..model.fingerprint import fingerprint
from ..model.places import BUNDLED, cache, write_atomically


class Unavailable(Exception):
    """This host cannot have something, for now: most often a download failed."""


class Environment(Record):
    name: str
    packages: tuple[str, ...]

    @property
    def prefix(self) -> Path:
        return cache() / "envs" / f"{self.name}-{fingerprint(self.packages)}"

    @property
    def installed(self) -> bool:
        return (self.prefix / ".installed").exists()

    def install(self) -> None:
        if self.installed:
            return
        # Packages bake their prefix in, so an environment cannot be made aside and moved.
        shutil.rmtree(self.prefix, ignore_errors=True)
        try:
            asyncio.run(self._install())
        except Exception as error:  # rattler's errors share no narrower base.
            raise Unavailable(
                f"could not install {self.name} from conda-forge: {error}".strip()
                + "\nCheck the network and the free disk space, then run the same command again."
            ) from error
        write_atomically(self.prefix / ".installed", "")

    async def _install(self) -> None:
        import rattler

        downloads = cache() / "downloads"
        records = await rattler.solve(
            ["conda-forge"],
            self.packages,
            gateway=rattler.Gateway(cache_dir=downloads / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(
            records, self.prefix, cache_dir=downloads / "packages", show_progress=False
        )


def this_platform() -> str:
    """conda-forge's name for this kind of machine."""
    system = "osx" if sys.platform == "darwin" else sys.platform
    return f"{system}-{platform.machine().replace('x86_64', '64')}"


def pinned(name: str, platform_name: str | None = None) -> Environment:
    platform_name = platform_name or this_platform()
    pins = yaml.load((BUNDLED / "envs" / f"{name}.yaml").read_bytes(), yaml.CSafeLoader)
    if platform_name not in pins:
        raise UserError(f"envs/{name}.yaml has pins for {', '.join(pins)}, not {platform_name}")
    return Environment(name=name, packages=pins[platform_name])
