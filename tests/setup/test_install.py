"""The installer, with a stand-in for every command that it runs."""

import os

import pytest

from scripts import install


@pytest.mark.parametrize(
    ("machine", "cause"),
    [
        (("Darwin", "x86_64", "14.5", (3, 12)), "Intel Macs"),
        (("Darwin", "arm64", "13.6", (3, 12)), "macOS 14"),
        (("Windows", "ARM64", "", (3, 12)), "Windows on ARM"),
        (("Windows", "AMD64", "", (3, 12), 32), "64-bit"),
        (("Linux", "x86_64", "", (3, 10)), "3.11 to 3.14"),
        (("Linux", "x86_64", "", (3, 15)), "3.11 to 3.14"),
    ],
)
def test_a_machine_without_torch_is_told_so(machine, cause):
    assert cause in install.obstacle(*machine)
    assert not install.obstacle("Darwin", "arm64", "15.1", (3, 14))


@pytest.fixture
def machine(monkeypatch, tmp_path):
    """Installs, with the commands that hold any of `failing` failing. Returns those that it ran."""

    def run_install(system="Linux", card=False, failing=()):
        commands = []

        def runs(*command, quiet=False):
            commands.append(" ".join(map(str, command)))
            return not any(part in commands[-1] for part in failing)

        monkeypatch.setattr(install, "runs", runs)
        monkeypatch.setattr(install.platform, "system", lambda: system)
        monkeypatch.setattr(install.platform, "machine", lambda: "x86_64")
        monkeypatch.setattr(install.shutil, "which", lambda _: card)
        install.install("requirements.txt", tmp_path)
        return "\n".join(commands)

    return run_install


@pytest.mark.parametrize(("card", "small"), [(False, True), (True, False)])
def test_the_small_build_is_taken_where_there_is_no_card(machine, card, small):
    assert (install.CPU_BUILDS in machine(card=card)) is small


def test_the_install_goes_on_without_the_small_build_and_is_done_once(machine):
    assert "-r requirements.txt" in machine(failing=[install.CPU_BUILDS])
    assert "pip install" not in machine()


def test_an_environment_whose_install_failed_is_made_afresh(machine):
    for _ in range(2):
        with pytest.raises(SystemExit, match="install failed"):
            machine(failing=["-r requirements.txt", "import torch"])
    with pytest.raises(SystemExit, match="virtual environment"):
        machine(failing=["venv --clear", "import torch"])


def test_a_missing_runtime_is_named(machine):
    with pytest.raises(SystemExit, match=r"Visual C\+\+"):
        machine("Windows", failing=["import torch"])


def test_an_activated_environment_is_never_cleared(machine, monkeypatch, tmp_path):
    monkeypatch.setattr(install.sys, "prefix", str(tmp_path))
    with pytest.raises(SystemExit, match="does not start"):
        machine(failing=["venv --clear", "import torch"])


def test_pip_gets_only_the_proxies_that_it_can_use(machine, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "socks5://127.0.0.1:7891")
    monkeypatch.setenv("HTTPS_PROXY", "http://127.0.0.1:7890")
    machine()
    assert "ALL_PROXY" not in os.environ and "HTTPS_PROXY" in os.environ
