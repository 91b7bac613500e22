"""Which tensor of a checkpoint is the unembedding, from its config and tensor names alone."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

from ..base.errors import InputError

_HEADS = (
    "lm_head", "embed_out", "lm_head.decoder", "predictions.decoder", "vocab_projector", "generator_lm_head",
    "proj_out", "output_layer", "output_projection", "lm_loss", "transformer.ff_out",
)  # fmt: skip
_TOP_LEVEL_HEADS = ("output", "decoder", "head")
_EMBEDDINGS = (
    "shared", "wte", "embed_tokens", "word_embeddings", "embed_in", "tok_embeddings", "tokens_embed",
    "word_embedding", "embeddings",
)  # fmt: skip
_TYING = {
    "tie_word_embeddings": True, "weight_tying": True, "tie_weights": True, "tie_embeddings": True,
    "tie_embedding": True, "tied_embeddings": True, "tie_embed_logits": True, "share_input_output_layers": True,
    "share_embeddings_and_output_weights": True, "share_decoder_input_output_embed": True,
    "no_weight_tying": False, "untie_embeddings_and_output_weights": False,
}  # fmt: skip
"""Each setting, and its value in a tied model."""


def text_config(config: Mapping[str, Any]) -> dict[str, Any]:
    """The language model's settings, which a multimodal wrapper keeps one level down."""
    inner = config.get("text_config") or config.get("llm_config") or config.get("language_config")
    return {**config, **inner} if isinstance(inner, dict) else dict(config)


def _is(module: str, kinds: Collection[str]) -> bool:
    return any(module == kind or module.endswith(f".{kind}") for kind in kinds)


def find_head(
    model: str, config: Mapping[str, Any], names: Collection[str], shape: Callable[[str], tuple[int, ...]]
) -> str:
    """The unembedding's name: a stored head, or else the input embedding if that is known to be tied to the head."""
    text = text_config(config)
    modules = dict.fromkeys(name.rpartition(".")[0] for name in names)

    def candidates(found: list[str]) -> list[str]:
        fitting = []
        for module in found:
            weight = f"{module}.weight"
            side = [n for n in names if n.startswith(f"{module}.") and _is_quantisation(n[len(module) + 1 :])]
            if side:
                raise InputError(f"The head of {model} is quantised ({side[0]}). Choose the original model.")
            if weight in names and len(size := shape(weight)) == 2 and size[0] >= (text.get("vocab_size") or 0) / 2:
                fitting.append(weight)
        return fitting

    found = candidates([module for module in modules if _is(module, _HEADS) or module in _TOP_LEVEL_HEADS])
    if not found:
        if not _is_tied(config):
            raise InputError(
                f"{model} stores no output head, and its input embedding is not known to be tied to one. "
                "Choose the language model that it came from, or use a layer."
            )
        found = candidates([module for module in modules if _is(module, _EMBEDDINGS)])
        for preferred in ("shared", "decoder"):  # an encoder-decoder may store its embedding three times
            found = [name for name in found if preferred in name.split(".")] or found
    if not found:
        raise InputError(f"{model} has no tensor that looks like an unembedding. Choose a language model.")
    if len(found) > 1:
        raise InputError(
            f"{model} has two possible unembeddings, {found[0]} and {found[1]}. "
            "Save the right one as a .npy file with its labels, and open that."
        )
    return found[0]


def _is_tied(config: Mapping[str, Any]) -> bool:
    """Whether the head is the input embedding: as the config says or, if it is silent, as is usual in the family."""
    settings = {**text_config(config), **config}
    if said := [bool(value) == _TYING[key] for key, value in settings.items() if key in _TYING and value is not None]:
        return all(said)
    from transformers import CONFIG_MAPPING

    family = config.get("model_type")
    return family in CONFIG_MAPPING and bool(getattr(CONFIG_MAPPING[family](), "tie_word_embeddings", False))


def _is_quantisation(part: str) -> bool:
    signs = ("scale", "qweight", "zero", "absmax", "quant", "scb", "biases")
    return part != "logit_scale" and any(sign in part.lower() for sign in signs)


def check_adapter(model: str, adapter: Mapping[str, Any], has_weights: bool) -> None:
    changed = [adapter.get(key) for key in ("target_modules", "modules_to_save", "target_parameters")]
    if adapter.get("trainable_token_indices") or any(kind in str(changed) for kind in (*_HEADS, *_EMBEDDINGS)):
        raise InputError(f"{model} is an adapter that changes the head. Merge it into its model, and open that.")
    if not has_weights:
        base = adapter.get("base_model_name_or_path") or "its base model"
        raise InputError(f"{model} is an adapter, whose head is that of {base}. Open that, or the merged model.")
