"""Installs the package outside the checkout in each way that users do, and runs the main job."""

import json
import math
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

import pytest

from iclbound import bounds

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "gpt2_sst2_errors.csv"
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | {
    # Unoptimised builds take seconds, and the package's contents are what is being tested.
    "MATURIN_PEP517_ARGS": "--profile dev",
    "CARGO_TARGET_DIR": str(ROOT / "target" / "packaging"),
    "CARGO_PROFILE_DEV_DEBUG": "0",
}


def run(*command, cwd=ROOT, status=0):
    done = subprocess.run(command, cwd=cwd, env=ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def tool(*arguments):
    return run(sys.executable, "-m", *arguments)


def wheel(folder):
    tool("maturin", "build", "--interpreter", sys.executable, "--out", folder)
    [built] = folder.glob("*.whl")
    assert "-abi3-" in built.name
    return built


def sdist(folder):
    tool("maturin", "sdist", "--out", folder)
    [built] = folder.glob("*.tar.gz")
    return built


def git_url(folder):
    """A repository of the working tree, so that uncommitted changes are tested too."""
    repository = folder / "repository"
    for name in run("git", "ls-files", "--cached", "--others", "--exclude-standard").splitlines():
        if (ROOT / name).exists():
            (repository / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, repository / name, follow_symlinks=False)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init"], ["add", "."], [*identity, "commit", "--no-gpg-sign", "-m", "Test"]):
        run("git", *command, cwd=repository)
    return f"git+{repository.as_uri()}"


def oldest_dependencies():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    return [requirement.replace(">=", "==") for requirement in project["dependencies"]]


def install(folder, *requirements):
    tool("uv", "venv", "--python", sys.executable, folder / "venv")
    tool("uv", "pip", "install", "--python", folder / "venv", *requirements)
    return folder / "venv" / "bin"


@pytest.mark.parametrize("source", [wheel, sdist, git_url])
def test_the_main_job_and_verify_with_the_newest_dependencies(source, tmp_path):
    iclbound = install(tmp_path, source(tmp_path)) / "iclbound"
    text = run(iclbound, "certify", EXAMPLE, "--values", "errors", "--json", cwd=tmp_path)
    assert json.loads(text)["upper"] == pytest.approx(0.382304087079, abs=5e-12)
    (tmp_path / "certificate.json").write_text(text)
    assert "prompt_00" in run(iclbound, "verify", "certificate.json", cwd=tmp_path)


@pytest.fixture(scope="module")
def built_wheel(tmp_path_factory):
    return wheel(tmp_path_factory.mktemp("wheel"))


@pytest.mark.parametrize("installer", [[], ["pip"]], ids=["uv", "pip"])
def test_the_remedy_for_a_missing_extra_works_as_printed(installer, built_wheel, tmp_path):
    python = install(tmp_path, built_wheel, *installer) / "python"
    needing = [python, "-c", "from iclbound.testing import strategies"]
    remedy = shlex.split(run(*needing, cwd=tmp_path, status=1).rpartition("run: ")[2])
    assert str(python) in remedy
    run(*remedy) if installer else tool(*remedy)
    run(*needing, cwd=tmp_path)


def test_c_cython_and_numba_reach_an_installed_wheel(built_wheel, tmp_path):
    scripts = install(tmp_path, built_wheel, "cython", "numba")
    for name in ("in_c.c", "in_cython.pyx"):
        shutil.copy(Path(__file__).with_name(name), tmp_path)

    def python(program):
        return run(scripts / "python", "-c", program, cwd=tmp_path).strip()

    run(scripts / "cython", "in_cython.pyx", cwd=tmp_path)
    headers = sysconfig.get_path("include"), python("import iclbound as i; print(i.get_include())")
    for name, checks in [("in_c", ["-Wall", "-Wextra", "-Werror"]), ("in_cython", [])]:
        flags = ["-shared", "-fPIC", *checks, *(f"-I{folder}" for folder in headers)]
        run("cc", *flags, f"{name}.c", "-o", f"{name}.so", cwd=tmp_path)
    found = python(
        "import in_c, in_cython, numba; from iclbound import bounds as b;"
        "print(in_c.results(), in_cython.results(), numba.njit(lambda: b.maurer(0.1, 5, 1000))())"
    )
    expected = (
        bounds.maurer(0.1, 5, 1000),
        bounds.kl_inv_upper(0.3, 0.05),
        math.nan,
        bounds.gaffke_upper([0.3, 0.5]),
    )
    assert found == f"{expected} {expected} {expected[0]}"


def test_the_oldest_dependencies_that_are_declared(built_wheel, tmp_path):
    scripts = install(tmp_path, built_wheel, *oldest_dependencies(), "pytest")
    text = run(scripts / "iclbound", "certify", EXAMPLE, "--values", "errors", cwd=tmp_path)
    assert "38.24%" in text
    modules = [
        f"iclbound.{name}"
        for name in ("bounds", "papers", "reference", "certificates", "auditing", "policy", "blr")
    ]
    options = ["--doctest-modules", "-o", "doctest_optionflags=ELLIPSIS NORMALIZE_WHITESPACE"]
    assert " passed" in run(scripts / "pytest", *options, "--pyargs", *modules, cwd=tmp_path)
