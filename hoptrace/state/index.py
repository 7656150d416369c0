"""The state of the index graph. Work that waits is in the ledger, so any later run can finish it."""

import operator
from typing import Annotated, Any, NotRequired

from typing_extensions import TypedDict

from hoptrace.domain.extraction import Wave
from hoptrace.domain.reports import IndexReport
from hoptrace.domain.usage import Usage
from hoptrace.state.channels import Last, Sum


class IndexInput(TypedDict):
    paths: NotRequired[list[str]]
    documents: NotRequired[list[Any] | None]  # LangChain documents, or {"page_content", "id", "metadata"}
    sync: NotRequired[bool]  # also drop the documents under `paths` whose files are gone
    metadata: NotRequired[dict[str, Any] | None]  # for every document under `paths`
    encoding: NotRequired[str | None]  # of their text files, where the guess is wrong


class IndexOutput(TypedDict):
    report: Annotated[IndexReport, Last]


class IndexState(IndexInput, IndexOutput):
    gone: list[str]  # ids of documents
    replaced: bool  # a document, so some vectors may be unused
    wave: Annotated[Wave, Last]
    extracted: Annotated[int, operator.add]
    usage: Annotated[Usage, Sum]
    charged: Annotated[Usage, Sum]  # what counts against the limits
    out_of_budget: Annotated[bool, operator.or_]
    asked: bool  # about new types; a run asks once


class IndexUpdate(TypedDict, total=False):
    paths: list[str]
    documents: None
    sync: bool
    metadata: None
    encoding: None
    gone: list[str]
    replaced: bool
    report: IndexReport
    extracted: int
    usage: Usage
    charged: Usage
    out_of_budget: bool
    asked: bool
