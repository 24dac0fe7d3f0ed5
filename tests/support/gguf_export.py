"""Convert a SmolLM2 model to a 16-bit GGUF file. conda-forge's llama.cpp has no converter.

python tests/support/gguf_export.py HuggingFaceTB/SmolLM2-135M-Instruct model.gguf
"""

import argparse
import json
from pathlib import Path

import gguf
from safetensors import safe_open

from woodox.errors import UsageError
from woodox.models.embedded.loading import fetch


def export(name, target):
    """`name` is a model on Hugging Face, or its folder."""
    folder = fetch(str(name))
    config = _read(folder / "config.json")
    if config["model_type"] != "llama" or config.get("rope_scaling"):
        raise UsageError(f"{name} is not a plain Llama network, as SmolLM2 is.")
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_name(Path(name).name)
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
    _add_sizes(writer, config)
    _add_tokenizer(writer, folder)
    _add_weights(writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return Path(target)


def _read(path):
    return json.loads(path.read_bytes())


def _add_sizes(writer, config):
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_rope_freq_base(config["rope_theta"])


def _add_tokenizer(writer, folder):
    tokenizer, options = _read(folder / "tokenizer.json"), _read(folder / "tokenizer_config.json")
    added = tokenizer["added_tokens"]
    ids = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in added}
    tokens = sorted(ids, key=ids.get)
    controls = {token["content"] for token in added if token["special"]}
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if t in controls else gguf.TokenType.NORMAL for t in tokens]
    )
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in merges])
    writer.add_bos_token_id(ids[options["bos_token"]])
    writer.add_eos_token_id(ids[options["eos_token"]])
    # The chat template writes the first token itself.
    writer.add_add_bos_token(False)
    writer.add_chat_template(options["chat_template"])


def _add_weights(writer, folder, config):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for shard in sorted(folder.glob("model*.safetensors")):
        with safe_open(shard, "pt") as tensors:
            for name in tensors.offset_keys():
                weight = tensors.get_tensor(name)
                if count := heads.get(name.split(".")[-2]):
                    weight = _pair_up_rows(weight, count)
                # llama.cpp wants its norms in 32 bits.
                weight = weight.half() if weight.dim() == 2 else weight.float()
                writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), weight.numpy())


def _pair_up_rows(weight, heads):
    """Within a head, `transformers` rotates row i with row i + half; llama.cpp, with row i + 1."""
    return weight.unflatten(0, (heads, 2, -1)).transpose(1, 2).flatten(0, 2)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("name", help="a model on Hugging Face, or its folder")
    parser.add_argument("target", type=Path, help="the GGUF file to write")
    try:
        print(export(**vars(parser.parse_args())))
    except UsageError as error:
        parser.error(str(error))
