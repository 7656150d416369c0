"""Real servers on free loopback ports, each started and stopped by the tests that use it."""

import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import httpx
import psutil

from tests.support.needs import ROOT, beyond_everyday, unavailable

STARTING_SECONDS = 600  # Neo4j's first start downloads it
PROGRAMS = Path(sys.executable).parent
# Above Ray's ports, and below those that the system hands out, maybe just before a server binds one.
PORTS = range(20_000, 32_768)


def free_port():
    """Each pytest-xdist worker draws from ports of its own."""
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
    own = PORTS[worker :: int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1"))]
    while True:
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", random.SystemRandom().choice(own)))
            return probe.getsockname()[1]


class Server:
    """`command` keeps its data in `folder`, so the server can be killed and started again."""

    ready = None  # a line of its log; without one, it is ready when it listens

    def __init__(self):
        beyond_everyday()
        self.folder, self.port = Path(tempfile.mkdtemp(prefix="hoptrace-")), free_port()
        self.options = {}

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.kill()
        shutil.rmtree(self.folder, ignore_errors=True)

    def start(self):
        log = self.folder / "output.log"
        with log.open("w") as output:
            self.process = subprocess.Popen(
                list(map(str, self.command())),
                stdout=output,
                stderr=output,
                start_new_session=True,
                **self.options,
            )
        deadline = time.monotonic() + STARTING_SECONDS
        while not (self.ready in log.read_text() if self.ready else self._listens()):
            assert self.process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)

    def kill(self):
        if process := vars(self).pop("process", None):
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class Neo4j(Server):
    ready = "Neo4j is ready."
    password = "not-to-be-printed"

    def __init__(self, memory="512m", quick_start=True):
        if not all(map(shutil.which, ("java", "javac", "mvn"))):
            unavailable("Neo4j needs a JDK and Maven")
        super().__init__()
        self.url, self._memory = f"bolt://127.0.0.1:{self.port}", memory
        java = {"JDK_JAVA_OPTIONS": "-XX:TieredStopAtLevel=1"} if quick_start else {}
        self.options = {"env": os.environ | java | {"NEO4J_PASSWORD": self.password}}

    def command(self):
        script = ROOT / "scripts" / "neo4j_server.py"
        return [sys.executable, script, self.folder, "--port", self.port, "--memory", self._memory]

    def driver(self):
        import neo4j

        return neo4j.GraphDatabase.driver(
            self.url, auth=("neo4j", self.password), notifications_min_severity="OFF", telemetry_disabled=True
        )

    def run(self, *statements):
        """With Neo4j's own driver, and no guard. Returns the rows of the last."""
        with self.driver() as driver, driver.session() as session:
            return [session.run(statement).data() for statement in statements][-1]

    def empty(self):
        self.run("MATCH (n) DETACH DELETE n")
        for row in self.run("SHOW INDEXES WHERE type <> 'LOOKUP'"):
            self.run(f"DROP {'CONSTRAINT' if row['owningConstraint'] else 'INDEX'} `{row['name']}`")

    def contents(self):
        """Everything in the database, in a form that can be compared."""
        queries = (
            "MATCH (n) RETURN elementId(n), labels(n), properties(n)",
            "MATCH (a)-[r]->(b) RETURN elementId(a), type(r), properties(r), elementId(b)",
            "SHOW INDEXES YIELD name, owningConstraint",
        )
        return [sorted(map(str, self.run(query))) for query in queries]


class Chroma(Server):
    def __init__(self):
        super().__init__()
        self.url = f"http://127.0.0.1:{self.port}"
        self.options = {"env": os.environ | {"ANONYMIZED_TELEMETRY": "False"}, "cwd": self.folder}

    def command(self):
        place = ["--host", "127.0.0.1", "--port", self.port]
        return [PROGRAMS / "chroma", "run", "--path", self.folder / "data", *place]


class Studio(Server):
    """`langgraph dev`, on a workspace in its own folder."""

    def __init__(self, files=(ROOT / "langgraph.json",), **variables):
        super().__init__()
        self.url = f"http://127.0.0.1:{self.port}"
        for file in files:
            shutil.copy(file, self.folder)
        quiet = {"LANGGRAPH_CLI_NO_ANALYTICS": "1", "LANGGRAPH_NO_VERSION_CHECK": "true"}
        self.options = {"env": os.environ | quiet | variables | {"PYTHONPATH": str(ROOT)}, "cwd": self.folder}

    def command(self):
        return [PROGRAMS / "langgraph", "dev", "--no-browser", "--no-reload", "--port", self.port]

    def _listens(self):
        try:
            return httpx.get(f"{self.url}/ok", trust_env=False).is_success
        except httpx.TransportError:
            return False


class Postgres(Server):
    ready = "ready to accept connections"
    password = "not-to-be-printed"

    def __init__(self):
        initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
        if not initdb:
            unavailable("PostgreSQL is not installed")
        super().__init__()
        self.url = f"postgresql://hoptrace:{self.password}@127.0.0.1:{self.port}/postgres"
        self._postgres = Path(initdb).resolve().with_name("postgres")
        self.options = {"cwd": self.folder}
        if os.geteuid() == 0:  # it refuses to run as root
            shutil.chown(self.folder, "nobody")
            self.options["user"] = "nobody"
        (self.folder / "password").write_text(self.password)
        create = [initdb, "-D", "data", "-U", "hoptrace", "--pwfile=password", "--auth=scram-sha-256"]
        create += ["--encoding=UTF8", "--no-locale", "--no-sync"]
        subprocess.run(create, check=True, capture_output=True, **self.options)

    def command(self):
        return [self._postgres, "-D", "data", "-h", "127.0.0.1", "-p", self.port, "-k", "", "-F"]

    def kill(self):
        if process := vars(self).get("process"):
            process.send_signal(signal.SIGQUIT)  # so that it frees its shared memory
            process.wait()
        super().kill()


class Ray(Server):
    """Two cores, so two workers."""

    ready = "Ray runtime started"

    def __init__(self):
        super().__init__()
        self.address = f"127.0.0.1:{self.port}"

    def command(self):
        script = ROOT / "scripts" / "ray_head.py"
        return [sys.executable, script, self.folder, "--port", self.port, "--cpus", 2]

    def workers(self, task):
        """Those of this cluster's own processes that are running `task` now."""
        found = []
        for process in psutil.Process(self.process.pid).children(recursive=True):
            with suppress(psutil.Error):
                found += [process] if f"ray::hoptrace {task}" in " ".join(process.cmdline()) else []
        return found

    def kill(self):
        if (process := vars(self).get("process")) and process.poll() is None:
            for child in psutil.Process(process.pid).children(recursive=True):  # some leave its group
                with suppress(psutil.Error):
                    child.kill()
        super().kill()
