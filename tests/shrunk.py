"""Any family of transformers at a tiny size, with its own default for every setting that is not a size."""

import torch
import toys
import transformers
from transformers.models.auto import modeling_auto as auto

LAYERS = 4
"""Enough for a hybrid to have blocks of both its kinds."""
_SIZES = {
    32: "hidden_size n_embd d_model out_hidden_size word_embed_proj_dim ple_embed_dim projection_dim lru_width "
    "vision_output_dim projector_input_dim projector_output_dim attention_hidden_size mamba_d_ssm",
    48: "intermediate_size intermediate_size_mlp moe_intermediate_size shared_expert_intermediate_size ffn_dim "
    "ffn_hidden_size shared_intermediate_size moe_shared_expert_intermediate_size ngram_vocab_size_base",
    LAYERS: "num_hidden_layers n_layer n_layers num_layers depth num_experts num_local_experts n_routed_experts "
    "moe_num_experts mamba_n_heads mamba_num_heads",
    2: "num_attention_heads num_key_value_heads n_head n_heads num_heads attention_heads num_experts_per_tok moe_k "
    "linear_num_key_heads linear_num_value_heads indexer_n_heads index_n_heads num_global_layers o_groups",
    1: "n_group topk_group first_k_dense_replace n_groups mamba_n_groups conf_num_hidden_layers split_ngram_parts",
    16: "head_dim global_head_dim linear_key_head_dim linear_value_head_dim indexer_head_dim index_head_dim v_head_dim "
    "kv_lora_rank q_lora_rank o_lora_rank mamba_d_head mamba_head_dim mamba_chunk_size chunk_size",
    8: "hidden_size_per_layer_input laurel_rank hc_lowrank qk_rope_head_dim qk_nope_head_dim rotary_dim mamba_d_state "
    "ssm_state_size state_size",
    0: "num_kv_shared_layers",
}
_OWN = {
    "gemma3": {"mm_tokens_per_image": 4},
    "gemma3n_text": {"activation_sparsity_pattern": [0.95, 0.0, 0.0, 0.0]},
    "gemma4_text": {"global_head_dim": 16},
    "gemma4_unified_text": {"global_head_dim": 16},
    "mamba2": {"num_heads": 4},
    "gpt_neo": {"attention_types": [[["global", "local"], 2]]},
    "mllama_text_model": {"cross_attention_layers": [2]},
    "lfm2": {"full_attn_idxs": [2]},
    "jamba": {"attn_layer_period": 2, "attn_layer_offset": 1},
    "bamba": {"attn_layer_indices": [2]},
    "granitemoehybrid": {"layer_types": ["mamba", "mamba", "attention", "mamba"]},
    "qwen2_5_vl_text": {"rope_parameters": {"rope_type": "default", "rope_theta": 1e4, "mrope_section": [2, 3, 3]}},
}
_OWN["qwen2_vl_text"] = _OWN["qwen2_5_vl_text"]


def _settings(default):
    stated, vocabulary = default.to_dict(), len(toys.tokenizer()) + 20
    settings = {name: size for size, names in _SIZES.items() for name in names.split() if name in stated}
    if "qk_rope_head_dim" in stated:
        settings.pop("head_dim", None)
    settings |= {name: vocabulary for name in stated if name in ("vocab_size", "vocab_size_per_layer_input")}
    settings |= {
        name: id for name, id in (("bos_token_id", 0), ("eos_token_id", 1), ("pad_token_id", 1)) if name in stated
    }
    for name in default.sub_configs:
        if part := getattr(default, name):
            settings[name] = {**_settings(part), "model_type": part.model_type}
    return settings | _OWN.get(default.model_type, {})


def config_of(family, **changes):
    kind = transformers.CONFIG_MAPPING[family]
    return kind(**_settings(kind()) | changes)


def make(family, **changes):
    """With random weights. A multimodal family comes in its wrapper, as its checkpoints do."""
    wrapped = family in auto.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES
    loader = transformers.AutoModelForImageTextToText if wrapped else transformers.AutoModelForCausalLM
    torch.manual_seed(0)
    return loader.from_config(config_of(family, **changes), attn_implementation="eager").eval()


def save(folder, family, **changes):
    (model := make(family, **changes)).save_pretrained(folder)
    toys.tokenizer().save_pretrained(folder)
    return str(folder), model
