"""What cargo is told. Of the user's own settings it gets only those for downloads and the linker.

Any other, such as a profile, a patch or a wrapper, would change the measured code unseen. A bench
gets more of them, since it is built as its user would build it.
"""

import os
import re
import tomllib
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomli_w

from ..model.base import UserError
from ..model.fingerprint import fingerprint
from ..model.places import as_typed, cache, own_folder, write_atomically
from .toolchain import Toolchain

PROFILES = {
    "release": {
        "opt-level": "3",
        "debug": "false",
        "debug-assertions": "false",
        "overflow-checks": "false",
        "lto": "false",
        "codegen-units": "16",
        "panic": "unwind",
        "incremental": "false",
    },
    "dev": {"debug": "false", "incremental": "false"},
}
"""Cargo's defaults, spelt out so that an adapter's manifest cannot change them unseen."""

_CONFIG_FILES = ("config", "config.toml")
"""Cargo takes the first that exists."""
_FOR_DOWNLOADS = ("credential-alias", "http", "net", "registries", "registry", "source")
_OF_A_BUILD = ("rustflags", "target")
_PATH_KEYS = ("cainfo", "directory", "local-registry")

_FOR_TOOLS = re.compile(r"PATH|HOME|USER|TMPDIR|SDKROOT|DEVELOPER_DIR|CARGO_BUILD_JOBS")
_FOR_A_BUILD = re.compile(
    r"(CARGO_(ENCODED|BUILD)_)?RUSTFLAGS|RUSTC_BOOTSTRAP|CARGO_BUILD_TARGET|CARGO_PROFILE_.*"
    r"|CARGO_TARGET_.*_(LINKER|RUNNER|RUSTFLAGS)|CC|CXX|AR|(C|CPP|CXX|LD)FLAGS|PKG_CONFIG_PATH"
)
_FOR_THE_NETWORK = re.compile(
    r"(?i:(https?|all|no)_proxy)|SSL_CERT_(FILE|DIR)|CURL_CA_BUNDLE|SSH_AUTH_SOCK"
    r"|GIT_(ASKPASS|CONFIG_.*|SSH.*|SSL_.*)|CARGO_(HTTP|NET|REGISTRIES|REGISTRY)_.*"
)


def cargo_environment(
    toolchain: Toolchain, profile: str, flags: Sequence[str], target: Path, *, online: bool = True
) -> dict[str, str]:
    """With our own profile and flags, in place of any that the source sets."""
    env = tool_environment(toolchain, target, online=online)
    for name, value in PROFILES[profile].items():
        env[f"CARGO_PROFILE_{profile}_{name}".upper().replace("-", "_")] = value
    return env | {"CARGO_ENCODED_RUSTFLAGS": "\x1f".join(flags)}


def lowers_optimisation(flags: Sequence[str], env: Mapping[str, str]) -> bool:
    """Whether the config's flags or variables take a release build below level 2."""
    levels = [v for name, v in env.items() if re.fullmatch("CARGO_PROFILE_.*_OPT_LEVEL", name)]
    words = [*(v for name, v in env.items() if re.fullmatch("(CARGO_.*)?RUSTFLAGS", name)), *flags]
    levels += re.findall(r"opt[-_]level=(\w)", " ".join(words))
    return bool(levels) and levels[-1] not in ("2", "3")


def debug_info_options(lock: Path, profile: str, crates: Collection[str] | None) -> list[str]:
    """Turns debug information on for these crates and the source's own.

    The other crates stay as a timed build compiled them.
    """
    if crates is None:
        return []
    names = {
        each["name"]
        for each in tomllib.loads(lock.read_text(encoding="utf-8"))["package"]
        if "source" not in each or each["name"].startswith("tenferro-") or each["name"] in crates
    }
    # Line tables alone would name an inlined function without its path.
    settings = ('debug="limited"', 'strip="none"', 'split-debuginfo="off"')
    tables = (f'profile.{profile}.package."{name}"' for name in sorted(names))
    return [f"--config={table}.{setting}" for table in tables for setting in settings]


def tool_environment(toolchain: Toolchain, target: Path, *, online: bool = True) -> dict[str, str]:
    """The user's proxies and tokens are passed on only if `online` is set."""
    env = {
        name: value
        for name, value in os.environ.items()
        if _FOR_TOOLS.fullmatch(name) or (online and _FOR_THE_NETWORK.fullmatch(name))
    }
    return env | {
        "PATH": os.pathsep.join([str(toolchain.bin), env.get("PATH", os.defpath)]),
        "RUSTC": str(toolchain.bin / "rustc"),
        "CARGO_TARGET_DIR": str(target),
        "CARGO_TERM_COLOR": "never",
        "CARGO_HOME": str(_own_home()),
    }


def folder_to_run_in(package: Path) -> Path:
    """Cargo reads the config of every folder above its own, and the cache is often below HOME."""
    found = Path(package.anchor)
    for folder in reversed([package.resolve(), *package.resolve().parents]):
        if any((folder / ".cargo" / name).exists() for name in _CONFIG_FILES):
            break
        found = folder
    return found


def linkers() -> dict[str, str]:
    """The linkers that the user's cargo config names, by target."""
    targets = _config_in(_users_home()).get("target", {})
    return {name: own["linker"] for name, own in targets.items() if "linker" in own}


def users_build_settings(folders: Sequence[Path]) -> tuple[dict[str, str], list[str]]:
    """The variables, and the parts of their own configs, by which `cargo bench` would build.

    The configs are that of cargo's home, and then those in these folders.
    """
    env = {name: value for name, value in os.environ.items() if _FOR_A_BUILD.fullmatch(name)}
    configs = []
    for home in dict.fromkeys([_users_home(), *(folder / ".cargo" for folder in folders)]):
        theirs = _config_in(home)
        kept = {k: table for k, table in theirs.items() if k in ("env", "profile", "target")}
        if build := {k: v for k, v in theirs.get("build", {}).items() if k in _OF_A_BUILD}:
            kept["build"] = build
        configs += [tomli_w.dumps(kept)] if kept else []
    return env, configs


def downloads_home() -> Path:
    """The folder that holds cargo's `registry`."""
    chosen = os.environ.get("CARGO_HOME")
    return as_typed(chosen).absolute() if chosen else cache() / "cargo/home"


def _users_home() -> Path:
    return as_typed(os.environ.get("CARGO_HOME") or Path.home() / ".cargo").absolute()


def _own_home() -> Path:
    """Its downloads are in CARGO_HOME if that is set, and otherwise in our cache."""
    home, links = downloads_home(), ["credentials.toml"]
    if os.environ.get("CARGO_HOME"):
        for name in ("registry", "git"):
            (home / name).mkdir(parents=True, exist_ok=True)
        links += ["registry", "git", ".package-cache"]
        home = cache() / "cargo" / f"home-{fingerprint(str(home))}"
    own_folder(home)
    for name in links:
        with suppress(FileExistsError):
            (home / name).symlink_to(_users_home() / name)
    theirs = _config_in(_users_home())
    kept = {table: theirs[table] for table in _FOR_DOWNLOADS if table in theirs}
    kept["target"] = {name: {"linker": linker} for name, linker in linkers().items()}
    path, text = home / "config.toml", tomli_w.dumps(kept)
    if path.is_symlink() or not path.exists() or path.read_text(encoding="utf-8") != text:
        home.chmod(0o700)  # The settings of a registry may hold its token.
        write_atomically(path, text)
    return home


def _config_in(home: Path) -> dict[str, Any]:
    paths = (home / name for name in _CONFIG_FILES)
    if not (path := next(filter(Path.is_file, paths), None)):
        return {}
    try:
        return _anchored(tomllib.loads(path.read_text(encoding="utf-8-sig")), path.parents[1])
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path}: {error}") from None


def _anchored(table: dict[str, Any], folder: Path) -> dict[str, Any]:
    """With absolute paths, since cargo would take relative ones from the place of our copy."""
    found = dict(table)
    for key, value in table.items():
        if isinstance(value, dict):
            found[key] = _anchored(value, folder)
        elif key in _PATH_KEYS or (key == "linker" and "/" in value):
            found[key] = str(folder / value)
    return found
