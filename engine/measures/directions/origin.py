"""The model and the layer that a file of vectors was made for, as far as the file says."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from safetensors import safe_open

from ...base.errors import InputError
from ...base.files import read_text
from ...spaces.space import SpaceInfo

_HOOK = re.compile(r"(?:\w+\.)*?(?:blocks|layers?|h)\.(\d+)(?:\.(.+))?")
_EMBEDDINGS = re.compile(r"(?:\w+\.)*(hook_embed|embed_tokens|embed_in|wte)")
_AFTER_BLOCK = ("", "output", "hook_resid_post")
_ADDED_BY_BLOCK = ("hook_resid_mid", "hook_mlp_out", "hook_attn_out", "mlp", "attn", "attention", "self_attn")
"""What a decoder writes here goes straight into the state, but its encoder reads something else."""
_GEMMA_SCOPE_MODEL = re.compile(r"gemma-scope-(\d+b)-(pt|it)-(res|mlp|att)")
_GEMMA_SCOPE_HOOKS = {"res": "hook_resid_post", "mlp": "hook_mlp_out", "att": "attn.hook_z"}
_OVERRULE = "To use them here all the same, save them as a plain .npy file."


class Autoencoder(NamedTuple):
    """Whatever is not recorded is empty."""

    model: str = ""
    hook: str = ""


def check_origin(path: Path, role: str, space: SpaceInfo) -> None:
    """Refuse vectors that were made for another model or layer. Their width alone would let them pass."""
    saved: dict[str, str] = {}
    if path.suffix not in (".npy", ".npz"):
        with safe_open(path, "pt") as file:
            saved = file.metadata() or {}
    if "model" in saved and saved.get("layer", "").isdecimal():
        _check_direction(path.name, saved, space)
    elif path.suffix != ".npy":
        _check_autoencoder(path.name, _autoencoder(path.absolute(), role), role, space)


def _check_direction(file: str, saved: dict[str, str], space: SpaceInfo) -> None:
    revision, layer = saved.get("revision"), int(saved["layer"])
    if revision and space.revision:
        same = revision == space.revision
    elif Path(saved["model"]).exists() and Path(space.model).exists():
        same = Path(saved["model"]).samefile(space.model)
    else:
        same = _short_name(saved["model"]) == _short_name(space.model)
    if not same:
        made_for, present = _at(saved["model"], revision), _at(space.model, space.revision)
        raise InputError(f"The vectors in {file} are of {made_for}, and this is {present}. {_OVERRULE}")
    _check_layer(file, layer, "", space)


def _check_autoencoder(file: str, made: Autoencoder, role: str, space: SpaceInfo) -> None:
    # A folder's name says nothing of the model in it.
    if made.model and space.revision and _short_name(made.model) != _short_name(space.model):
        raise InputError(f"The vectors in {file} are of {made.model}, and this is {space.model}. {_OVERRULE}")
    if not (made.hook and space.layers):
        return
    layer = _layer_at(made.hook, role)
    if layer is None or layer == space.layers:
        where = "is no layer's state" if layer is None else f"lies before the final norm, and layer {layer} after it"
        raise InputError(f"The vectors in {file} are of {made.hook}, which {where}. {_OVERRULE}")
    _check_layer(file, layer, f" ({made.hook})", space)


def _check_layer(file: str, layer: int, known_as: str, space: SpaceInfo) -> None:
    """The unembedding reads the last layer's state."""
    if layer != (space.layers if space.layer is None else space.layer):
        present = "the unembedding" if space.layer is None else f"layer {space.layer}"
        raise InputError(
            f"The vectors in {file} are of layer {layer}{known_as}, and this is {present}. Choose layer {layer}."
        )


def _layer_at(hook: str, role: str) -> int | None:
    """Layer 0 is the embeddings, so block N turns layer N into layer N + 1."""
    if _EMBEDDINGS.fullmatch(hook):
        return 0
    if not (found := _HOOK.fullmatch(hook)):
        return None
    block, place = int(found[1]), found[2] or ""
    if place == "hook_resid_pre":
        return block
    return block + 1 if place in _AFTER_BLOCK or (role == "add" and place in _ADDED_BY_BLOCK) else None


def _autoencoder(path: Path, role: str) -> Autoencoder:
    if path.name == "sae.safetensors":  # sparsify names the folder after the module whose output it reads
        hook = path.parent.name
        return Autoencoder(hook=hook if _HOOK.fullmatch(hook) or _EMBEDDINGS.fullmatch(hook) else "")
    if path.suffix == ".npz":
        return _gemma_scope(path.as_posix())
    return _sae_lens(path.with_name("cfg.json"), role)


def _gemma_scope(path: str) -> Autoencoder:
    """Its files say nothing, but lie in folders such as gemma-scope-2b-pt-res/layer_20/width_16k."""
    release, block = _GEMMA_SCOPE_MODEL.search(path), re.search(r"/layer_(\d+)/width_", path)
    model = f"gemma-2-{release[1]}{'-it' * (release[2] == 'it')}" if release else ""
    return Autoencoder(
        model, f"blocks.{block[1]}.{_GEMMA_SCOPE_HOOKS[release[3] if release else 'res']}" if block else ""
    )


def _sae_lens(path: Path, role: str) -> Autoencoder:
    """Since version 6 the names stand under `metadata`. The earliest versions call the hook `hook_point`."""
    if not path.is_file():
        return Autoencoder()
    try:
        config = json.loads(read_text(path))
        config |= config.get("metadata") or {}
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{path} is not a valid SAELens config. Download it again.") from error
    hook = (role == "add" and config.get("hook_name_out")) or config.get("hook_name") or config.get("hook_point")
    return Autoencoder(str(config.get("model_name") or ""), str(hook or ""))


def _short_name(model: str) -> str:
    """TransformerLens drops the owner, and says gpt2-small and llama-2-7b for gpt2 and Llama-2-7b-hf."""
    return re.sub(r"^meta-|(?<=gpt2)-small$|-hf$", "", Path(model).name.casefold())


def _at(model: str, revision: str | None) -> str:
    return f"{model} at {revision[:8]}" if revision else model
