"""The pydantic models of request and response bodies, which validate requests and make the OpenAPI schema."""

from dataclasses import fields
from typing import Any, Literal

from pydantic import Base64Bytes, BaseModel, ConfigDict, Field, create_model

from tgcm_tf.core import results
from tgcm_tf.jobs.exams import printing
from tgcm_tf.jobs.review.calibration import CALIBRATION
from tgcm_tf.jobs.review.findings import Finding

MAX_ORDERS = 1000


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class Body(_Strict):
    model: str | None = Field(
        None, description="One of the `models` of /health, or `auto` for the best in each language."
    )
    format: str | None = Field(None, description="The format of `text`. By default it is detected.")


class ParagraphBody(Body):
    """Give either `sentences` or `text`."""

    sentences: list[str] | None = Field(None, examples=[["She made tea.", "Ana came home cold.", "It warmed her up."]])
    text: str | None = Field(None, description="In any input format. Several paragraphs get a list of answers.")
    id: str | int | None = Field(None, description="An identifier that is returned with the answer.")


class OrderBody(ParagraphBody):
    beam: int | None = Field(None, ge=1, le=MAX_ORDERS, description="The beam width, by default 8.")
    aim: Literal["probability", "tau"] | None = None
    top: int = Field(1, ge=1, le=MAX_ORDERS, description="How many orders to return, with `alternatives`.")
    first: int | None = Field(None, description="The index of the sentence to pin first.")
    last: int | None = Field(None, description="The index of the sentence to pin last.")


class InsertBody(ParagraphBody):
    sentence: str = Field(description="The sentence to insert.")


class SolveBody(Body):
    text: str


class ReviewBody(SolveBody):
    threshold: float = Field(CALIBRATION.threshold, gt=0, lt=1, description="The minimum confidence to report.")


class QuizBody(SolveBody):
    kinds: list[Literal["order", "odd", "insert"]] = Field([], description="They take turns. By default, all.")
    count: int = Field(10, ge=1, description="How many questions to set.")
    seed: int = Field(0, ge=0, description="The same seed gives the same sheet.")


class PageReviewBody(SolveBody):
    less_certain: bool = False


class PageSolveBody(SolveBody):
    anyway: bool = Field(False, description="Whether to solve text that looks like prose.")


class _Converted(Body):
    """A body whose JSON values become other types: dataclasses, bytes, and keys that are numbers."""

    model_config = ConfigDict(strict=False)


class WriteBody(_Converted):
    text: str
    orders: dict[int, list[int]] = Field(description="The new order of each paragraph, by its number.")


class MendBody(_Converted):
    text: str
    findings: list[Finding]


class FileBody(_Converted):
    name: str
    content: Base64Bytes


class CommentsBody(FileBody):
    findings: list[Finding]


class _QuizAnswer(_Strict):
    text: str = Field(description="The question as it is printed.")
    key: str = Field(description="Its line in the key.")


class _Answer(_Strict):
    id: Any = None
    labels: list[str] | None = Field(None, description="The labels of `sentences`, if the input had them.")
    number: str | None = None
    options: dict[str, str] | None = None
    instruction: str | None = Field(None, description="The heading or instruction above a list. No model reads it.")
    model: str | None = Field(None, description="The preset that answered, if the text's `language` chose it.")
    language: str | None = None


class _OrderAnswer(_Answer):
    probability: float


class _OddAnswer(_Answer):
    label: str | None = Field(None, description="The odd sentence's label, if the input had labels.")


def _answer_type(result: Any, base: type[_Strict]) -> Any:
    """The JSON form of a result dataclass: its fields and description, with the fields of `base`."""
    own: dict[str, Any] = {field.name: (field.type, ...) for field in fields(result)}
    return create_model(result.__name__, __base__=base, __doc__=result.__doc__.partition(">>>")[0], **own)


Ordering = _answer_type(results.Ordering, _OrderAnswer)
Score = _answer_type(results.Score, _OrderAnswer)
Insertion = _answer_type(results.Insertion, _Answer)
OddOne = _answer_type(results.OddOne, _OddAnswer)
QuizQuestion = _answer_type(printing.QuizQuestion, _QuizAnswer)


class Health(_Strict):
    status: Literal["ready"]
    version: str
    models: list[str] = Field(description="The names that a request may give.")


class Refusal(_Strict):
    error: str
