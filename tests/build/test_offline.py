"""With no network: every request goes to a proxy on a port where nothing listens."""

import socket

import pytest

RUN = ("run", "toy/one", "--target", "lab")
ONE = "result/lab/toy/one.md"


@pytest.fixture
def unplugged():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        proxy = f"http://127.0.0.1:{closed.getsockname()[1]}"
        names = ("CARGO_HTTP_PROXY", "https_proxy", "HTTPS_PROXY", "http_proxy")
        yield dict.fromkeys(names, proxy) | {"CARGO_NET_RETRY": "0", "no_proxy": "", "NO_PROXY": ""}


def test_a_failed_download_says_what_to_do_and_later_commits_need_none(project, unplugged):
    repository, online = project.use_native_standin(), project.env
    manifest = repository.folder / "crates/cpu/Cargo.toml"
    manifest.write_text(manifest.read_text() + 'itoa = "1"\n')
    (repository.folder / "Cargo.lock").write_text("version = 4\n")
    repository.commit("with a dependency that its lock file does not cover")

    project.env = online | unplugged | {"CARGO_HOME": str(project.base / "empty")}
    said = project.bench(*RUN, status=1).stderr
    assert "could not download the crates. Check the network" in said
    assert {row["status"] for row in project.rows(ONE)} == {"unavailable"}
    assert not list(project.base.glob("cache/builds/*/worker"))

    project.env = online
    project.bench(*RUN)

    project.env = online | unplugged
    commit = repository.commit("made on a train")
    project.bench(*RUN)
    assert commit[:12] in project.text(ONE) and "2 of 2 rows passed" in project.text(ONE)


def test_an_environment_that_cannot_be_fetched_does_not_pass_as_installed(project, unplugged):
    project.configure(declared_backends={"alpha": {"library": "jax"}})
    project.env |= unplugged
    said = project.bench(*RUN, status=1).stderr
    assert "could not install jax" in said
    assert all("Check the network" in row["reason"] for row in project.rows(ONE))
    assert not list(project.base.glob("cache/envs/*/.installed"))
    (log,) = project.folder.glob("work/setup_extern/**/*.log")
    assert "could not install jax" in log.read_text("utf-8")
    assert "Set up the pinned jax environment" in project.planned(ONE)[1]
