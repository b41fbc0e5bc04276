"""Builds layers and function code without Docker.

Each bundle's folder is named after a digest of all that goes into it. So one that exists is
current, and a change to any source file makes a new one.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from cdk.needs import FUNCTIONS

ROOT = Path(__file__).resolve().parent.parent
PYTHON = "3.13"
PLATFORM = "x86_64-manylinux_2_34"
LIMIT = 250 * 2**20
"""Lambda's limit for a function with its layers, unzipped."""

CODE = "code"
"""The bundle that is every function's own code. The others are layers."""

_CORE = ROOT / "layers/core/insight_agents"
_AWS_SERVICES = {
    *("bedrock-runtime", "dynamodb", "events", "lambda", "s3"),
    *("sesv2", "stepfunctions", "sts", "xray"),
}
_NEVER_RUN = (
    *("*/tests", "*/*/tests", "**/*.pyi", "**/*.pyx", "**/*.pxd", "**/*.h", "**/*.a"),
    *("*.dist-info/sboms", "bin", "numpy/f2py", "pandas/conftest.py"),
    *("onnxruntime/transformers", "onnxruntime/quantization", "onnxruntime/tools"),
    *("aws_xray_sdk/ext", "numpy/_core/_simd.*", "numpy/_core/*_tests.*", "pandas/io/clipboard"),
    *("aws_lambda_powertools/event_handler", "aws_lambda_powertools/utilities/[!_jt]*"),
    # The C library. The Python module holds its own copy.
    "onnxruntime/capi/libonnxruntime.so*",
)


class Bundles:
    def __init__(self, folder: Path = ROOT / "build/bundles") -> None:
        self._folder = folder
        self.path = cache(self._path)

    def _path(self, name: str) -> Path:
        """The bundle's folder, built if it is missing."""
        if name == CODE:
            packages = ("functions/insight_functions", "statemachine/insight_statemachine")
            return self._project(name, [ROOT / package for package in packages], "")
        if name == "core":
            return self._project(name, [_CORE], "python")
        if name == "models":
            return self._cached(name, _files(_CORE / "encoder"), _build_models)
        requirements = ROOT / "layers" / name / "requirements.txt"
        return self._cached(name, [requirements], lambda draft: _install(requirements, draft))

    def _project(self, name: str, packages: list[Path], under: str) -> Path:
        sources = {
            file: Path(under, file.relative_to(package.parent))
            for package in packages
            for file in _files(package)
        }

        def copy(draft: Path) -> None:
            for file, place in sources.items():
                (draft / place).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, draft / place)

        return self._cached(name, sources, copy)

    def _cached(self, name: str, inputs: Iterable[Path], build: Callable[[Path], None]) -> Path:
        digest = hashlib.sha256(b"compiled" if target_python() else b"source")
        for file in (Path(__file__).resolve(), *inputs):
            digest.update(file.relative_to(ROOT).as_posix().encode())
            digest.update(hashlib.sha256(file.read_bytes()).digest())
        folder = self._folder / f"{name}-{digest.hexdigest()[:16]}"
        if folder.is_dir():
            return folder
        print(f"Building the {name} bundle", file=sys.stderr)
        self._folder.mkdir(parents=True, exist_ok=True)
        for old in self._folder.glob(f"{name}-*"):
            shutil.rmtree(old)
        with tempfile.TemporaryDirectory(dir=self._folder, prefix=".") as scratch:
            draft = Path(scratch, name)
            draft.mkdir()
            build(draft)
            _compile(draft, "/var/task" if name == CODE else "/opt")
            # Lambda reads these as another user, whatever the builder's umask was.
            for path in draft.rglob("*"):
                path.chmod(0o755 if path.is_dir() or path.parent == draft / "bin" else 0o644)
            draft.rename(folder)
        return folder


def sizes(bundles: Bundles) -> dict[str, int]:
    """Each function's bytes with its layers."""
    parts = {name: (CODE, *needs.all_layers) for name, needs in FUNCTIONS.items()}
    own = {part: _size(bundles.path(part)) for part in sorted(set().union(*parts.values()))}
    return {name: sum(own[part] for part in parts[name]) for name in parts}


def oversized(bundles: Bundles) -> list[str]:
    return [name for name, size in sizes(bundles).items() if size >= LIMIT]


def _size(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def uv(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *arguments], check=True)


@cache
def target_python() -> Path | None:
    """An interpreter of Lambda's version, if this machine has one."""
    name = f"python{PYTHON}"
    find = [sys.executable, "-m", "uv", "python", "find", "--managed-python", PYTHON]
    pyenv = Path(os.environ.get("PYENV_ROOT", "~/.pyenv")).expanduser()
    candidates = [
        sys.executable,
        shutil.which(name),
        subprocess.run(find, capture_output=True, text=True).stdout.strip(),
        *sorted(pyenv.glob(f"versions/{PYTHON}.*/bin/{name}")),
    ]
    ask = ["-I", "-c", "import sys; print(sys.implementation.cache_tag)"]
    for candidate in filter(None, candidates):
        tag = subprocess.run([candidate, *ask], capture_output=True, text=True).stdout.strip()
        if tag == f"cpython-{PYTHON.replace('.', '')}":
            return Path(candidate)
    print(
        f"No Python {PYTHON} was found, so bundles hold no bytecode and cold starts take some "
        f"seconds longer. `.venv/bin/uv python install {PYTHON}` fixes that.",
        file=sys.stderr,
    )
    return None


def lambda_python() -> Path:
    """For running the bundles, whose wheels load in no other version."""
    return target_python() or sys.exit(f"Running the bundles needs Python {PYTHON}.")


def _files(package: Path) -> list[Path]:
    found = (path for path in package.rglob("[!.]*") if "__pycache__" not in path.parts)
    return sorted(path for path in found if path.is_file())


def _build_models(draft: Path) -> None:
    from insight_agents.encoder.build import prepare
    from insight_agents.settings import Settings

    prepare(draft / "models", Settings().encoder_dir)


def _install(requirements: Path, draft: Path) -> None:
    site = draft / "python"
    uv(
        *("pip", "install", "--no-deps", "--only-binary", ":all:", "--link-mode", "copy"),
        *("--python", sys.executable, "--python-version", PYTHON, "--python-platform", PLATFORM),
        *("--target", site, "--requirements", requirements),
    )
    if (site / "bin/monty").exists():
        (draft / "bin").mkdir()  # /opt/bin is on Lambda's PATH
        (site / "bin/monty").rename(draft / "bin/monty")
    unused = [path for pattern in _NEVER_RUN for path in site.glob(pattern)]
    unused += [p for p in site.glob("botocore/data/*/") if p.name not in _AWS_SERVICES]
    unused += [p for p in site.glob("plotly/*") if p.name not in ("__init__.py", "package_data")]
    unused += [p for p in site.glob("plotly/package_data/*") if p.name != "plotly.min.js"]
    unused += [site / "_plotly_utils", site / "share"]
    for path in unused:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def _compile(folder: Path, deployed_at: str) -> None:
    """Lambda cannot write bytecode, and zipping resets the times by which it is usually checked."""
    if python := target_python():
        options = ["-q", "--invalidation-mode", "unchecked-hash", "-s", str(folder)]
        command = ["-I", "-W", "ignore", "-m", "compileall", *options, "-p", deployed_at]
        subprocess.run([python, *command, folder], check=True)
