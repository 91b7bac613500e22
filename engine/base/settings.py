"""Every choice that changes a number. One model serves project files, flags, results and cache keys."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator

from .errors import InputError
from .registry import CONTROLS, ESTIMATORS

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-360M"
SUGGESTED_MODELS = (
    DEFAULT_MODEL,
    "HuggingFaceTB/SmolLM2-1.7B",
    "openai-community/gpt2",
    "EleutherAI/pythia-160m",
    "google-bert/bert-base-uncased",
    "FacebookAI/xlm-roberta-base",
    "google/gemma-2b",
)
CHAT = "{chat}"
"""In the place of a template: the model's own, with the example as the user's message."""
Forms = Literal["expanded", "exact"]
Product = Literal["causal", "euclidean"]


class Frozen(BaseModel):
    """An unknown key is an error, because saving would otherwise drop it."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


def explain(error: ValidationError) -> str:
    first = error.errors()[0]
    return f"{'.'.join(map(str, first['loc']))}: {first['msg'].removeprefix('Value error, ')}"


@dataclass(frozen=True)
class SpaceSpec:
    """Names a space. Without a layer, words are read in the unembedding, and texts at two thirds of the depth."""

    model: str
    revision: str | None = None
    layer: int | None = None
    template: str = ""
    pooling: str = ""
    background: tuple[str, ...] = ()
    texts: bool = False


class Settings(Frozen):
    model: str = Field(default=DEFAULT_MODEL, min_length=1, description="a hub id, id@revision, folder or matrix file")
    revision: str | None = Field(default=None, description="a branch, tag or commit of a hub model")
    layer: int | None = Field(default=None, ge=0, description="use the hidden states of this layer")
    examples: Literal["auto", "words", "texts"] = Field(
        default="auto", description="read the examples as words or as texts; auto takes sentences for texts"
    )
    chat: bool = Field(default=False, description="read each text as the user's message in the model's chat template")
    position: Literal["reply", "text"] = Field(
        default="reply", description="in a chat template, read an unmarked text where the reply starts, or in itself"
    )
    template: str = Field(default="The {word}", description="the text in which a layer reads each word")
    pooling: Literal["last", "mean"] = Field(
        default="last", description="which tokens of a word, text or marked span a layer reads"
    )
    language: str = Field(default="en", pattern=r"^[A-Za-z]{2,3}([-_]\w+)*$", description="the words' language code")
    forms: Forms = Field(default="expanded", description="add plurals and capitals, or use words exactly as typed")
    estimator: str = Field(default="lda", description="how a concept's vector is estimated")
    product: Product = Field(default="causal", description="the inner product")
    fit: Literal["whole", "split"] = Field(default="whole", description="all words, or each concept's own 70 percent")
    control: str = Field(default="redealt", description="what the geometry is set beside")
    seed: int = Field(default=0, ge=0, lt=2**31, description="for every random draw")
    background: tuple[str, ...] = Field(default=(), description="a file of ordinary words in the project's language")

    @field_validator("estimator", "control")
    @classmethod
    def _registered(cls, name: str, info: ValidationInfo) -> str:
        table = ESTIMATORS if info.field_name == "estimator" else CONTROLS
        if name not in table:
            raise ValueError(f"choose from {', '.join(table)}")
        return name

    @field_validator("template")
    @classmethod
    def _has_one_slot(cls, template: str) -> str:
        if template.count("{word}") != 1:
            raise ValueError("it must hold {word} exactly once")
        return template

    def changed(self, **changes: Any) -> Self:
        """A checked copy. A revision belongs to its model, so a new model drops it."""
        fresh: Mapping[str, None] = {"revision": None} if changes.get("model", self.model) != self.model else {}
        try:
            return self.model_validate({**dict(self), **fresh, **changes})
        except ValidationError as error:
            raise InputError(f"Bad setting {explain(error)}.") from error

    @property
    def english(self) -> bool:
        return self.language.lower().replace("_", "-").split("-")[0] in ("en", "eng")

    @property
    def word_forms(self) -> Forms:
        """English plurals would be wrong in another language."""
        return self.forms if self.english else "exact"

    @property
    def space(self) -> SpaceSpec:
        """`Project.space` also knows whether `auto` means texts."""
        if self.examples == "texts":
            pooling = "end" if self.chat and (self.position, self.pooling) == ("reply", "last") else self.pooling
            return SpaceSpec(
                self.model, self.revision, self.layer, CHAT if self.chat else "{word}", pooling, texts=True
            )
        if self.layer is None:
            return SpaceSpec(self.model, self.revision)
        return SpaceSpec(self.model, self.revision, self.layer, self.template, self.pooling, self.background)
