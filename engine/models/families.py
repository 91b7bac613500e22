"""How transformers is to load each family of model, and which families cannot be run."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..base.errors import InputError
from ..base.exhaustion import is_out_of_memory
from ..base.memory import remembered
from .head import text_config
from .model import Model
from .runner import Intervention, run

_UNPACKED = {"mxfp4": "Mxfp4Config", "fp8": "FineGrainedFP8Config"}
"""The quantisations that transformers can turn back to floats as it loads."""


class Recipe(NamedTuple):
    loader: Any
    causal: bool
    options: dict[str, Any]


def recipe_for(model: str, config: Mapping[str, Any]) -> Recipe:
    """How to load a model. It takes the config alone, so that a refusal comes before the weights are downloaded."""
    import transformers
    from transformers.models.auto import modeling_auto as auto

    family, stated = config.get("model_type"), config.get("architectures") or ()
    if family not in transformers.CONFIG_MAPPING:
        raise InputError(
            f"{model} is of the family “{family}”, which transformers {transformers.__version__} does not include, and "
            "a model's own code is never run. Use its unembedding, or upgrade transformers."
        )
    options = {}
    if quantisation := config.get("quantization_config") or text_config(config).get("quantization_config"):
        if (method := quantisation.get("quant_method", "an unnamed method")) not in _UNPACKED:
            raise InputError(
                f"{model} is quantised with {method}, which cannot be run here. Choose the original model."
            )
        options["quantization_config"] = getattr(transformers, _UNPACKED[method])(dequantize=True)
    if family == "gemma3n":  # its image tower needs timm, and its text model reads the same checkpoint
        options["config"] = transformers.Gemma3nTextConfig(**config["text_config"])
        return Recipe(transformers.AutoModelForCausalLM, True, options)
    for loader, classes in (
        (transformers.AutoModelForCausalLM, auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES),
        (transformers.AutoModelForImageTextToText, auto.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES),
    ):
        if classes.get(family) in stated and not config.get("is_encoder_decoder"):
            return Recipe(loader, True, options)
    return Recipe(transformers.AutoModel, False, options)


@remembered
def layer_widths(model: Model) -> list[int]:
    """Each layer's width, found by a trial, which also shows that every layer holds one state a token.

    They differ where a family sets several streams side by side, as Qwen 4 does, or projects its final state.
    """
    shapes: list[tuple[int, ...]] = []
    readers = [Intervention(layer, lambda states: shapes.append(states.shape)) for layer in range(model.layers + 1)]
    try:
        run(model, [[10, 11, 12]], readers)
    except (RuntimeError, ValueError, LookupError, TypeError, AttributeError) as error:
        if is_out_of_memory(error):
            raise
        raise model.refusal(f"it does not run on text alone ({str(error).strip()[:120]})") from error
    if len(shapes) != len(readers):
        raise model.refusal("its blocks do not each run once on a text")
    if any(shape[:-1] != (1, 3) for shape in shapes):
        raise model.refusal("its blocks do not pass on one state a token")
    return [shape[-1] for shape in shapes]
