"""Records a run in LangSmith, for users who have turned its tracing on."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from uuid import NAMESPACE_URL, uuid4, uuid5

from hoptrace.domain.errors import HoptraceError
from hoptrace.domain.hashing import content_id
from hoptrace.evaluation.datasets import Dataset
from hoptrace.evaluation.examiner import OURS, Scored


def is_langsmith_on() -> bool:
    from langsmith.utils import tracing_is_enabled

    return bool(tracing_is_enabled())


def record_experiment(dataset: Dataset, variant: str, results: Sequence[Scored]) -> str:
    """Returns the experiment's name. Runs on the same questions share a LangSmith data set."""
    from langsmith import Client
    from langsmith.utils import LangSmithError

    name = f"hoptrace {dataset.name} {content_id(*map(asdict, dataset.examples))[:8]}"
    experiment = f"{name} {variant} {uuid4().hex[:6]}"
    try:
        client = Client(auto_batch_tracing=False)
        is_new = not client.has_dataset(dataset_name=name)
        remote = client.create_dataset(name) if is_new else client.read_dataset(dataset_name=name)
        ids = [uuid5(NAMESPACE_URL, f"{remote.id} {at}") for at in range(len(results))]
        if is_new:
            examples = [
                {"id": id, "inputs": {"question": result.question}, "outputs": {"answers": result.references}}
                for id, result in zip(ids, results, strict=True)
            ]
            client.create_examples(dataset_id=remote.id, examples=examples)
        project = client.create_project(experiment, reference_dataset_id=remote.id)
        for example_id, result in zip(ids, results, strict=True):
            run, now = uuid4(), datetime.now(UTC)
            client.create_run(
                name="ask",
                inputs={"question": result.question},
                run_type="chain",
                id=run,
                project_name=experiment,
                reference_example_id=example_id,
                outputs={"short": result.short, "text": result.text, "retrieved": result.retrieved},
                start_time=now,
                end_time=now,
            )
            for measure, score in result.scores[OURS].items():
                # LangSmith takes scores under 100,000.
                client.create_feedback(
                    run, measure, score=round(min(score, 99_999), 4), session_id=project.id
                )
    except LangSmithError as error:
        raise HoptraceError(
            f"LangSmith did not take the run ({type(error).__name__}). "
            "Check LANGSMITH_ENDPOINT and LANGSMITH_API_KEY."
        ) from error
    return experiment
