"""Points a workspace at an existing Neo4j database."""

from hoptrace.domain.reports import AttachReport, OnProgress, Progress
from hoptrace.operations.parts import WorkspaceParts


def attach(parts: WorkspaceParts, url: str | None, sample: int, on_progress: OnProgress) -> AttachReport:
    database = parts.attach(url, sample)
    on_progress(Progress("index the names"))
    parts.graph_source.anchor_index()
    shape = parts.graph_source.shape()
    return AttachReport(
        database,
        {label.name: label.count for label in shape.labels},
        {f"(:{s.source})-[:{s.type}]->(:{s.target})": s.count for s in shape.signatures},
        {label.name: {p.name: p.type for p in label.properties} for label in shape.labels},
    )
