"""Small made-up models."""

import json
import zlib
from functools import cache

import numpy as np

from conceptlens.engine import Settings, Task, open_project
from conceptlens.engine.base.shipped import read_compressed

WIDTH = 192


@cache
def ordinary_words():
    lists = json.loads(read_compressed("layer-background.json.xz"))
    return sorted(word for words in lists.values() for word in words if " " not in word)


def words_under(hierarchy, concept):
    return list(dict.fromkeys(word for id in hierarchy.subtree(concept) for word in hierarchy[id].words))


def words_of(example, concept):
    return words_under(open_project(example).hierarchy, concept)


def _vector(name):
    return np.random.default_rng(zlib.crc32(name.encode())).standard_normal(WIDTH)


def save_planted_matrix(path):
    rows = {word: _vector(word) for word in ordinary_words()}
    rows |= {word: _vector(word) + 0.5 * _vector("everyday things") for word in words_of("nonsense", "nonsense")}
    for example in ("animals", "emotions"):
        hierarchy = open_project(example).hierarchy
        for concept in hierarchy:
            shared = sum(0.7 * _vector(f"concept {id}") for id in hierarchy.lineage(concept.id))
            rows |= {word: _vector(word) + shared for word in concept.words}
    np.save(path, (np.array(list(rows.values())) * np.linspace(0.3, 3, WIDTH) + 1).astype(np.float32))
    path.with_suffix(".txt").write_text("\n".join(rows), "utf-8")
    return str(path)


@cache
def tokenizer():
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers
    from transformers import PreTrainedTokenizerFast

    made = Tokenizer(models.BPE())
    made.pre_tokenizer, made.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    words = [*words_of("emotions", "emotion"), *ordinary_words()[::12]]
    trainer = trainers.BpeTrainer(
        vocab_size=5000,
        special_tokens=["<s>", "</s>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    made.train_from_iterator([f"The {word}" for word in words], trainer)
    made.post_processor = processors.TemplateProcessing(single="<s> $A", special_tokens=[("<s>", 0)])
    return PreTrainedTokenizerFast(tokenizer_object=made, bos_token="<s>", eos_token="</s>")


def make_model(family, seed=0, **changes):
    """With random weights, and 20 rows of padding."""
    import torch
    import transformers as t

    size = {"vocab_size": len(tokenizer()) + 20, "bos_token_id": 0, "eos_token_id": 1, "pad_token_id": 1}
    plain = {
        "hidden_size": 32,
        "intermediate_size": 48,
        "num_hidden_layers": 3,
        "num_attention_heads": 2,
        **size,
        **changes,
    }
    grouped = {"num_key_value_heads": 1, "head_dim": 16, **plain}
    vision = {
        "hidden_size": 16,
        "intermediate_size": 16,
        "num_hidden_layers": 3,
        "num_attention_heads": 2,
        "image_size": 28,
        "patch_size": 14,
    }
    shallow = {
        "vocab_size_per_layer_input": size["vocab_size"],
        "hidden_size_per_layer_input": 8,
        "num_kv_shared_layers": 0,
        "laurel_rank": 4,
    }
    torch.manual_seed(seed)
    return {
        "llama": lambda: t.LlamaForCausalLM(t.LlamaConfig(**{"tie_word_embeddings": False, **grouped})),
        "mistral": lambda: t.MistralForCausalLM(t.MistralConfig(**grouped)),
        "qwen2": lambda: t.Qwen2ForCausalLM(t.Qwen2Config(tie_word_embeddings=True, **grouped)),
        "qwen3": lambda: t.Qwen3ForCausalLM(t.Qwen3Config(tie_word_embeddings=False, **grouped)),
        "gemma2": lambda: t.Gemma2ForCausalLM(t.Gemma2Config(**grouped)),
        "gemma3": lambda: t.Gemma3ForConditionalGeneration(
            t.Gemma3Config(text_config=grouped, vision_config=vision, mm_tokens_per_image=4)
        ),
        "gemma3n": lambda: t.Gemma3nForCausalLM(t.Gemma3nTextConfig(**grouped, **shallow)),
        "pythia": lambda: t.GPTNeoXForCausalLM(t.GPTNeoXConfig(tie_word_embeddings=False, **plain)),
        "gpt2": lambda: t.GPT2LMHeadModel(t.GPT2Config(n_embd=32, n_layer=3, n_head=2, **size, **changes)),
        "mamba": lambda: t.MambaForCausalLM(t.MambaConfig(hidden_size=32, num_hidden_layers=3, state_size=4, **size)),
        "bert": lambda: t.BertForMaskedLM(t.BertConfig(**plain)),
        "roberta": lambda: t.RobertaForMaskedLM(t.RobertaConfig(**plain)),
        "distilbert": lambda: t.DistilBertForMaskedLM(
            t.DistilBertConfig(dim=32, hidden_dim=48, n_layers=3, n_heads=2, **size)
        ),
        "t5": lambda: t.T5ForConditionalGeneration(
            t.T5Config(d_model=32, d_ff=48, d_kv=16, num_layers=3, num_heads=2, **size)
        ),
        "classifier": lambda: t.LlamaForSequenceClassification(t.LlamaConfig(tie_word_embeddings=False, **grouped)),
    }[family]().eval()


def save_model(folder, family, seed=0, dtype=None, shard="1GB", adds_start=True, **changes):
    model = make_model(family, seed, **changes)
    (model.to(dtype) if dtype else model).save_pretrained(folder, max_shard_size=shard)
    tokenizer().save_pretrained(folder)
    if not adds_start:
        edit_json(folder / "tokenizer.json", post_processor=None)
    return str(folder), model


def edit_json(path, without=(), **changes):
    content = json.loads(path.read_text("utf-8")) | changes
    path.write_text(json.dumps({key: value for key, value in content.items() if key not in without}))


def load(folder, task=None):
    import torch

    from conceptlens.engine.models.loading import load_model

    return load_model(Settings(model=str(folder)).space, torch.device("cpu"), task or Task())
