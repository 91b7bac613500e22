"""Tiny models that use a concept: after a word of joy or sadness they expect more of the same, and its name."""

import torch
import toys

from conceptlens.engine import open_project

NAMES = {"joy": "bliss", "sadness": "grief"}
PROMPT = "Here is a list: {word},"


def lists():
    """Each concept's words that are one token, without the answers."""
    hierarchy, encode = open_project("emotions").hierarchy, toys.tokenizer().encode
    single = {
        id: [w for w in hierarchy[id].words if len(encode(f"The {w}")) == 3] for id in hierarchy.children("emotion")
    }
    return {id: [word for word in words if word not in NAMES.values()] for id, words in single.items()}


@torch.no_grad()
def plant(module):
    """The words' embeddings get a common part, and their rows of the head get what that does to the final state."""
    tokenizer, embeddings, head = toys.tokenizer(), module.get_input_embeddings(), module.get_output_embeddings()
    head.weight = torch.nn.Parameter(head.weight.clone())
    random, words, finals = torch.Generator().manual_seed(0), lists(), {}
    tokens = {id: [tokenizer.encode(f"The {word}")[-1] for word in words[id]] for id in words}
    for id, own in tokens.items():
        embeddings.weight[own] += embeddings.weight.std() * torch.randn(embeddings.weight.shape[1], generator=random)
        ids = torch.tensor([tokenizer.encode(PROMPT.format(word=word)) for word in words[id]])
        with head.register_forward_pre_hook(lambda _, args, id=id: finals.update({id: args[0][:, -1].mean(0)})):
            module(input_ids=ids, use_cache=False)
    centre = torch.stack(list(finals.values())).mean(0)
    for id, own in tokens.items():
        named = [tokenizer.encode(f"The {NAMES[id]}")[-1]] if id in NAMES else []
        head.weight[own + named] += 2 * (finals[id] - centre) / (finals[id] - centre).square().sum()
    return module


def save(folder):
    """Only its middle block looks at other tokens, so the last layer holds the concept and makes no use of it."""
    module = toys.make_model("llama", initializer_range=0.1).requires_grad_(False)
    for number, block in enumerate(module.model.layers):
        block.self_attn.o_proj.weight *= number == 1
        block.self_attn.q_proj.weight *= 0.1
        block.mlp.down_proj.weight *= 0.1
    plant(module).save_pretrained(folder)
    toys.tokenizer().save_pretrained(folder)
    return str(folder)
