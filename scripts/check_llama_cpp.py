"""Check that llama.cpp moves its next-token probabilities as ConceptLens does, given an exported control vector.

    python scripts/check_llama_cpp.py FOLDER_WITH_LLAMA_DEBUG

The same vector one block earlier and one later must do worse, or the check could not see a wrong layer.
"""

import json
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import gguf
import numpy as np
import torch
import transformers
from scipy.special import softmax

from conceptlens.engine import Settings, Task, steer
from conceptlens.engine.measures.steering.report import next_logits
from conceptlens.engine.models.loading import load_model

MODEL, PROMPT = "HuggingFaceTB/SmolLM2-135M-Instruct", "Today I feel"
TOLERANCE = 1e-3


def convert(path: Path) -> None:
    """The model as a float32 GGUF file. llama.cpp's own converter is not in its binary packages."""
    model = transformers.AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)
    pieces = json.loads(transformers.AutoTokenizer.from_pretrained(MODEL).backend_tokenizer.to_str())["model"]
    config, writer = model.config, gguf.GGUFWriter(path, "llama")
    writer.add_block_count(config.num_hidden_layers)
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_rope_freq_base(config.rope_parameters["rope_theta"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(pieces["vocab"], key=pieces["vocab"].get))
    writer.add_token_merges([" ".join(pair) for pair in pieces["merges"]])
    writer.add_bos_token_id(config.bos_token_id)
    writer.add_eos_token_id(config.eos_token_id)
    writer.add_add_bos_token(False)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    for name, weight in model.state_dict().items():
        if "q_proj" in name or "k_proj" in name:  # llama.cpp rotates neighbouring coordinates, not halves
            weight = weight.unflatten(0, (-1, 2, config.head_dim // 2)).transpose(1, 2).flatten(0, 2)
        writer.add_tensor(str(names.get_name(name, try_suffixes=(".weight",))), weight.numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def probabilities(programs: Path, folder: Path, *flags: object) -> np.ndarray:
    command = [programs / "llama-debug", "-m", folder / "model.gguf", "-p", PROMPT, "-c", 64, "-t", 1, *flags]
    command += ["-ctk", "f32", "-ctv", "f32", "-fa", "off", "--save-logits", "--logits-output-dir", folder]
    subprocess.run(list(map(str, command)), check=True, capture_output=True)
    return softmax(np.fromfile(folder / "llamacpp-model.bin", np.float32))


def main(programs: Path, folder: Path) -> None:
    result = steer("emotions", "joy", "sadness", prompt=PROMPT, raw=True, length=1, model=MODEL, device="cpu")
    model, direction = load_model(Settings(model=MODEL).space, torch.device("cpu"), Task()), result.direction
    ids, addends = tuple(model.tokenizer.encode(PROMPT).ids), direction.alpha * direction.addend[None]
    ours = dict(zip(("without", "steered"), softmax(next_logits(model, ids, result.layer, addends), 1)))
    convert(folder / "model.gguf")
    errors = {"unsteered": abs(probabilities(programs, folder) - ours["without"]).max()}
    for name, shift in (("steered", 0), ("a block earlier", -1), ("a block later", 1)):
        replace(direction, layer=result.layer + shift).save(folder / "vector.gguf")
        theirs = probabilities(programs, folder, "--control-vector", folder / "vector.gguf")
        errors[name] = abs(theirs - ours["steered"]).max()
    moved = abs(ours["steered"] - ours["without"]).max()
    print(f"At layer {result.layer}, steering moves a probability by up to {moved:.3f}.")
    for name, error in errors.items():
        print(f"llama.cpp, {name}: the largest difference from ours is {error:.1e}")
    if (
        not max(errors["unsteered"], errors["steered"])
        < TOLERANCE
        < min(errors["a block earlier"], errors["a block later"])
    ):
        sys.exit("llama.cpp does not agree.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
