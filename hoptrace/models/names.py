"""Names a user's LangChain object. The name keys cached replies, and guards a workspace's vectors."""

from typing import Any

from hoptrace.models.runnables import Options, models_in

_MODEL_FIELDS = ("model_name", "model", "model_id")


def name_of(supplied: Any) -> str:
    return " or ".join(_name(model, bound) for model, bound in models_in(supplied))


def _name(model: Any, bound: Options) -> str:
    names = (bound.get("model"), *(getattr(model, field, None) for field in _MODEL_FIELDS))
    name = next((name for name in names if isinstance(name, str)), None)
    if hasattr(model, "azure_endpoint"):
        # Azure routes by deployment, so the model's name is often unset or a default.
        deployment = getattr(model, "deployment_name", None) or getattr(model, "deployment", None)
        if deployment and deployment != name:
            return f"azure_openai:{deployment}"
    if name:
        return name
    own: str = model.get_name() if hasattr(model, "get_name") else type(model).__name__
    inner = getattr(model, "steps", None) or getattr(model, "deps", None)  # of a chain, or of a function
    return f"{own}({', '.join(map(name_of, inner))})" if isinstance(inner, list) else own


def format_1_name_of(supplied: object) -> str:
    model = getattr(supplied, "model_name", None) or getattr(supplied, "model", None)
    return model if isinstance(model, str) else type(supplied).__name__
