"""Makes the checkout's own virtual environment, with nothing but Python."""

import ast
import hashlib
import os
import re
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BIN = ROOT / ".venv" / ("Scripts" if os.name == "nt" else "bin")
# uv does not read pip's settings, which may name a company's mirror and its certificate.
UV_NAMES = {
    "index-url": "UV_DEFAULT_INDEX",
    "cert": "SSL_CERT_FILE",
    "timeout": "UV_HTTP_TIMEOUT",
    "default-timeout": "UV_HTTP_TIMEOUT",
}


def install(extras: str = "") -> None:
    """Installs hoptrace into .venv, unless it is there already with these dependencies."""
    if sys.version_info < (3, 11):  # noqa: UP036 (this runs before any installer can check)
        sys.exit(f"hoptrace needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    digest = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    stamp = ROOT / ".venv" / f"installed{extras and '-'}{extras}"
    if stamp.exists() and stamp.read_text() == digest:
        return
    print("Installing into .venv. The first time, this takes about a minute.", file=sys.stderr, flush=True)
    if not any(BIN.glob("pip*")):
        venv.create(ROOT / ".venv", with_pip=True)
    run("python", "-m", "pip", "install", "--quiet", "uv>=0.13")
    os.environ.update(_pip_settings() | os.environ)
    options = ["--quiet", "--system-certs", "--compile-bytecode", "--python", str(ROOT / ".venv")]
    run("uv", "pip", "install", *options, "--editable", f".[{extras}]" if extras else ".")
    stamp.write_text(digest)


def _pip_settings() -> dict[str, str]:
    """As uv's variables. A variable of pip's wins over its files."""
    listed = subprocess.check_output([str(BIN / "python"), "-m", "pip", "config", "list"], text=True)
    found = [
        setting
        for section in ("global", "install", ":env:")
        for setting in re.findall(rf"^{section}\.([\w-]+)=(.*)$", listed, re.MULTILINE)
    ]
    return {UV_NAMES[name]: ast.literal_eval(value) for name, value in found if name in UV_NAMES}


def run(program: str, *arguments: str) -> None:
    """Runs one of the environment's programs in the checkout. If it fails, so do we."""
    path = os.pathsep.join([str(BIN), os.environ.get("PATH", "")])
    # Without kept bytecode, each process would compile all of hoptrace again.
    variables = os.environ | {"PATH": path, "PYTHONDONTWRITEBYTECODE": ""}
    done = subprocess.run([str(BIN / program), *arguments], cwd=ROOT, env=variables, check=False)
    if done.returncode:
        sys.exit(done.returncode)
