import pytest
import torch
import toys

CHAT_TEMPLATE = "{% for m in messages %}<s>{{ m.role }}: {{ m.content }}</s>{% endfor %}assistant: "


@pytest.fixture(scope="session")
def deep(tmp_path_factory):
    """A folder and its model, with enough layers to choose from, and weights large enough for a state to matter."""
    return toys.save_model(tmp_path_factory.mktemp("deep"), "llama", num_hidden_layers=6, initializer_range=0.15)


@pytest.fixture(scope="session")
def chatty(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chat")
    saved = toys.save_model(folder, "llama", initializer_range=0.15)
    (folder / "chat_template.jinja").write_text(CHAT_TEMPLATE)
    return saved


@pytest.fixture(scope="session")
def plain_logits():
    """Of every position of a text, with a plain hook that adds a vector to the input of a block."""

    def logits(model, text, layer=0, vector=0, special=True):
        ids = torch.tensor([toys.tokenizer().encode(text, add_special_tokens=special)])
        module = [*model.model.layers, model.lm_head][layer]
        with torch.no_grad(), module.register_forward_pre_hook(lambda _, args: (args[0] + vector, *args[1:])):
            return model(ids).logits[0, :, : len(toys.tokenizer())]

    return logits
