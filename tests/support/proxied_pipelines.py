"""Builds and runs Java and Go pipelines for the tests of `dfpeek run`."""

import fcntl
import functools
import hashlib
import os
import shutil
import subprocess
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from tests.support.program import DFPEEK, ROOT, TOOLS, make_environment

SOURCES = ROOT / "tests" / "interop" / "proxied_pipelines"
JAVA_EXAMPLE = ROOT / "examples" / "java"
GO_EXAMPLE = ROOT / "examples" / "go"
# Compiling only with C1 halves the CPU time of a short run.
JAVA = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]


def build_once(name: str, inputs: Sequence[Path], build: Callable[[Path], object]) -> Path:
    """Returns a directory that `build` has filled for these inputs. Callers may run in parallel."""
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in inputs)).hexdigest()[:12]
    directory = TOOLS / "proxied" / f"{name}-{digest}"
    directory.mkdir(parents=True, exist_ok=True)
    with (directory / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (directory / "complete").exists():
            build(directory)
            (directory / "complete").touch()
    return directory


@functools.cache
def build_prism() -> str:
    return subprocess.check_output([ROOT / "tests/record/go/build-prism"], text=True).strip()


def build_go_program(source: Path) -> Path:
    """Builds one file with the Go example's modules."""

    def build(directory: Path) -> None:
        command = ["go", "build", "-C", GO_EXAMPLE, "-o", directory / "program", source]
        subprocess.run(list(map(str, command)), check=True)

    return build_once(source.stem, [source, GO_EXAMPLE / "go.mod"], build) / "program"


def build_java_example() -> Path:
    """Returns a compiled copy of the Java example, with its dependencies in the file `jars`."""

    def build(directory: Path) -> None:
        shutil.copytree(JAVA_EXAMPLE, directory, dirs_exist_ok=True)
        # `exec:java` with exec.skip downloads the plugin, so that it later runs offline.
        goals = ["compile", "dependency:build-classpath", "exec:java"]
        properties = ["-Dmdep.outputFile=jars", "-Dexec.skip"]
        subprocess.run(["mvn", "-q", "-B", *goals, *properties], cwd=directory, check=True)

    sources = sorted((JAVA_EXAMPLE / "src").rglob("*.java"))
    return build_once("java-example", [JAVA_EXAMPLE / "pom.xml", *sources], build)


def build_class_path(source: Path) -> list[str]:
    """Compiles one file against the Java example's dependencies."""
    jars_file = build_java_example() / "jars"
    jars = jars_file.read_text()

    def build(directory: Path) -> None:
        command = ["javac", "-proc:none", "-cp", jars, "-d", str(directory), str(source)]
        subprocess.run(command, check=True)

    return [str(build_once(source.stem, [source, jars_file], build)), *jars.split(":")]


def run_isolated(
    command: Sequence[str | Path], env: Mapping[str, str] | None = None, cwd: Path | None = None
) -> subprocess.CompletedProcess[str]:
    """Runs `command` in a network namespace: Java's loopback worker listens on all interfaces."""
    unshare = ["unshare", "--net", *([] if os.geteuid() == 0 else ["--map-root-user"])]
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name in ("HOME", "JAVA_HOME") or name.startswith("GO")
    }
    path = f"{Path(build_prism()).parent}:{os.environ['PATH']}:/usr/sbin:/sbin"
    return subprocess.run(
        [*unshare, "sh", "-c", 'ip link set lo up && exec "$@"', "sh", *command],
        env=make_environment({**inherited, "PATH": path, **(env or {})}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=300,
        cwd=cwd,
    )


def run_captured(
    directory: Path,
    command: Sequence[str | Path],
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
) -> subprocess.CompletedProcess[str]:
    return run_isolated([DFPEEK, "run", "-o", directory, "--", *command], env, cwd)
