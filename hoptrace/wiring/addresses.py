"""Checks the addresses of servers. One that passes holds no password, so it may be shown and kept."""

from urllib.parse import SplitResult, urlsplit

from hoptrace.domain.errors import UsageError
from hoptrace.settings import Settings

EMBEDDED = "embedded"
_WRONG_ADDRESS = "The address of a store is not set as it should be."
NEO4J_SCHEMES = [f"{scheme}{tls}" for scheme in ("neo4j", "bolt") for tls in ("", "+s", "+ssc")]
BOLT_PORT = 7687


def neo4j_address(given: str, settings: Settings) -> str:
    """`scheme://host:port/database`, where the database may be left out. `neo4j` stands for NEO4J_URI."""
    if given == "neo4j" and settings.neo4j_uri is None:
        raise UsageError(
            "NEO4J_URI is not set.",
            "Set it, or give a URL such as bolt://localhost:7687.",
            public=_WRONG_ADDRESS,
        )
    url = _split(
        given if given != "neo4j" else str(settings.neo4j_uri), NEO4J_SCHEMES, "bolt://localhost:7687"
    )
    database = url.path.strip("/") or settings.neo4j_database
    server = f"{url.scheme}://{url.netloc}{'' if url.port else f':{BOLT_PORT}'}"
    return f"{server}/{database}" if database else server


def server_and_database(address: str) -> tuple[str, str | None]:
    url = urlsplit(address)
    return f"{url.scheme}://{url.netloc}", url.path.strip("/") or None


def check_login_is_for(remembered: str, settings: Settings) -> None:
    """The password in the environment belongs to NEO4J_URI, and must go to no other server unasked."""
    if (
        settings.neo4j_uri
        and urlsplit(named := neo4j_address("neo4j", settings)).netloc != urlsplit(remembered).netloc
    ):
        raise UsageError(
            f"This workspace uses Neo4j at {remembered}, but NEO4J_URI is {named}.",
            "Change or unset NEO4J_URI.",
            public=_WRONG_ADDRESS,
        )


def chroma_address(given: str) -> str:
    return _split(given, ["http", "https"], "http://localhost:8000").geturl().rstrip("/")


def _split(given: str, schemes: list[str], example: str) -> SplitResult:
    if "@" in given:
        raise UsageError(
            "A store's URL is remembered, so it may hold no login.", "Use NEO4J_USERNAME and NEO4J_PASSWORD."
        )
    try:
        url = urlsplit(given)
        if url.scheme in schemes and url.hostname and url.port != 0 and not (url.query or url.fragment):
            return url
    except ValueError:
        pass
    raise UsageError("A store's URL is malformed.", f"Give one such as {example}.", public=_WRONG_ADDRESS)
