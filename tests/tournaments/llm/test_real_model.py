"""A small real model, through llama.cpp's server."""

import json
import shutil
import subprocess
from pathlib import Path

import httpx
import numpy as np
import pytest

from tests.support import ROOT, croupier, export, free_port, need, standings, verified, wait_for

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def write_gguf(path):
    """The model's makers publish it only as safetensors, so put it in llama.cpp's format."""
    import gguf
    from huggingface_hub import hf_hub_download

    def read(name):
        return Path(hf_hub_download(MODEL, name)).read_bytes()

    config, tokenizer = json.loads(read("config.json")), json.loads(read("tokenizer.json"))
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    out = gguf.GGUFWriter(path, "llama")
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_block_count(config["num_hidden_layers"])
    out.add_head_count(heads["q_proj"])
    out.add_head_count_kv(heads["k_proj"])
    out.add_rope_freq_base(config["rope_theta"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])
    vocabulary, special = (
        tokenizer["model"]["vocab"],
        {t["content"] for t in tokenizer["added_tokens"]},
    )
    tokens, kinds = sorted(vocabulary, key=vocabulary.get), gguf.TokenType
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("smollm")
    out.add_token_list(tokens)
    out.add_token_types([kinds.CONTROL if each in special else kinds.NORMAL for each in tokens])
    out.add_token_merges(
        [m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]]
    )
    out.add_eos_token_id(config["eos_token_id"])
    out.add_bos_token_id(config["bos_token_id"])
    out.add_add_bos_token(False)
    out.add_chat_template(json.loads(read("tokenizer_config.json"))["chat_template"])

    data = read("model.safetensors")
    start = 8 + int.from_bytes(data[:8], "little")
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, about in json.loads(data[8:start]).items():
        if name != "__metadata__":
            first, last = about["data_offsets"]
            halves = np.frombuffer(data, "<u2", (last - first) // 2, start + first)
            weights = (halves.astype("<u4") << 16).view("<f4").reshape(about["shape"])  # bfloat16
            if count := heads.get(name.split(".")[-2]):  # llama.cpp interleaves each head's halves.
                weights = (
                    weights.reshape(count, 2, -1, weights.shape[1])
                    .swapaxes(1, 2)
                    .reshape(weights.shape)
                )
            own_name = names.get_name(name, try_suffixes=(".weight",))
            kind = gguf.GGMLQuantizationType["Q8_0" if weights.ndim == 2 else "F32"]
            out.add_tensor(own_name, gguf.quantize(weights, kind), raw_dtype=kind)
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


@pytest.mark.slow
def test_the_example_plays_a_real_model_from_its_prompt_to_the_report(tmp_path):
    need("llama-server, from llama.cpp", shutil.which("llama-server"))
    write_gguf(weights := tmp_path / "model.gguf")
    port, out = free_port(), tmp_path / "out"
    example = (ROOT / "examples" / "models.toml").read_text().replace("8080", str(port))
    small = example.replace("rounds = 3", "rounds = 1").replace(
        "games = 2", "retries = 1\ngames = 1"
    )
    (tmp_path / "models.toml").write_text(small.replace("max_tokens = 100", "max_tokens = 30"))

    def is_up():
        assert server.poll() is None, (tmp_path / "log").read_text()[-2000:]
        try:
            return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
        except httpx.TransportError:
            return False

    command = [
        "llama-server",
        "-m",
        weights,
        "--port",
        str(port),
        "--threads",
        "1",
        "-c",
        "4096",
        "-np",
        "1",
    ]
    with (
        (tmp_path / "log").open("w") as log,
        subprocess.Popen(command, stdout=log, stderr=log) as server,
    ):
        try:
            wait_for(is_up)
            croupier("run", tmp_path / "models.toml", "--out", out)
        finally:
            server.kill()
    weights.unlink()
    row = standings(out)["small"]
    assert row["calls"] > 0 and row["tokens"] > 300 * row["calls"] and not row["faults"]
    assert any(len(move.note) > 10 for game in export(out) for move in game["moves"])
    assert verified(out).games == len(export(out))
    croupier("report", out, "--out", tmp_path / "site")
    assert "Illegal answers and cost" in (tmp_path / "site" / "index.html").read_text()
