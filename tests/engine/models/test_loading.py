"""Loading a whole model."""

import json

import toys


def test_a_config_cannot_name_code_to_run(tmp_path):
    folder = toys.save_model(tmp_path, "llama")[0]
    (tmp_path / "code.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    config = json.loads((tmp_path / "config.json").read_text())
    config |= {"auto_map": {"AutoModelForCausalLM": "code.Model"}, "attn_implementation": "not_built_in"}
    (tmp_path / "config.json").write_text(json.dumps(config))
    assert toys.load(folder).module.config._attn_implementation == "eager"
    assert not (tmp_path / "ran").exists()
