"""Makes the checkout's own virtual environment, with nothing but Python and pip."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BIN = ROOT / ".venv" / ("Scripts" if os.name == "nt" else "bin")
COMPILE = """import compileall, re, sys
compileall.compile_dir(sys.prefix, quiet=2, workers=0, rx=re.compile("site-packages/.*/tests/"))"""


def install(extras: str = "") -> None:
    """Installs hoptrace into .venv, unless it is there already with these dependencies."""
    if sys.version_info < (3, 11):  # noqa: UP036 (this runs before any installer can check)
        sys.exit(f"hoptrace needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    digest = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    stamp = ROOT / ".venv" / f"installed{extras and '-'}{extras}"
    if stamp.exists() and stamp.read_text() == digest:
        return
    print("Installing into .venv. The first time, this takes a few minutes.", file=sys.stderr, flush=True)
    if not any(BIN.glob("pip*")):
        venv.create(ROOT / ".venv", with_pip=True)
    target = f"{ROOT}[{extras}]" if extras else str(ROOT)
    run("python", "-m", "pip", "install", "--quiet", "--no-compile", "--editable", target)
    # pip would compile on one core. Like pip, this passes over files that are not for this Python.
    run("python", "-W", "ignore", "-c", COMPILE)
    stamp.write_text(digest)


def run(program: str, *arguments: str) -> None:
    """Runs one of the environment's programs in the checkout. If it fails, so do we."""
    path = os.pathsep.join([str(BIN), os.environ.get("PATH", "")])
    done = subprocess.run(
        [str(BIN / program), *arguments], cwd=ROOT, env=os.environ | {"PATH": path}, check=False
    )
    if done.returncode:
        sys.exit(done.returncode)
