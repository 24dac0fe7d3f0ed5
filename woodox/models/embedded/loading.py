"""Choosing, fetching and loading a model, in the number format that suits the hardware."""

import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import snapshot_download
from huggingface_hub.errors import LocalEntryNotFoundError

from woodox.errors import UsageError
from woodox.text import one_line

CPU_DEFAULT = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
GPU_DEFAULT = "HuggingFaceTB/SmolLM3-3B"
_GPU_DEFAULT_BYTES = 10 * 1024**3
_FILES = ["*.json", "model*.safetensors", "*.jinja", "merges.txt", "tokenizer.model"]


def device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def default_model() -> str:
    roomy = device() == "cuda" and torch.cuda.mem_get_info()[0] >= _GPU_DEFAULT_BYTES
    return GPU_DEFAULT if roomy else CPU_DEFAULT


def load(name: str) -> tuple[Any, Any]:
    """The tokenizer and the network."""
    transformers.logging.set_verbosity_error()
    try:
        folder = fetch(name)
        transformers.logging.disable_progress_bar()
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        if not tokenizer.chat_template:
            raise ValueError("it has no chat template, so it is not an instruction model")
        network = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.bfloat16)
        return tokenizer, _fit_to_hardware(network.eval().requires_grad_(False))
    except Exception as error:  # The hub, safetensors and torch each raise their own kinds.
        raise UsageError(
            f"Cannot load the model '{name}': {one_line(str(error), 200)} "
            f"Check the name and the network, or try hf:{CPU_DEFAULT}."
        ) from error


def fetch(name: str) -> Path:
    """The model's folder. Downloads, with the hub's progress bar, only what is not yet here."""
    if (folder := Path(name).expanduser()).is_dir():
        return folder
    try:
        folder = Path(snapshot_download(name, allow_patterns=_FILES, local_files_only=True))
        if _is_whole(folder):
            return folder
    except LocalEntryNotFoundError:
        pass
    transformers.logging.enable_progress_bar()
    return Path(snapshot_download(name, allow_patterns=_FILES))


def _is_whole(folder: Path) -> bool:
    shards = list(folder.glob("model*.safetensors"))
    expected = (
        int(shards[0].stem.rpartition("-of-")[2]) if shards and "-of-" in shards[0].stem else 1
    )
    needed = ("config.json", "tokenizer.json", "tokenizer_config.json")
    return len(shards) == expected and all((folder / name).exists() for name in needed)


def _fit_to_hardware(network: Any) -> Any:
    if (place := device()) != "cpu":
        has_bfloat16 = place != "cuda" or torch.cuda.is_bf16_supported(including_emulation=False)
        return network.to(place, torch.bfloat16 if has_bfloat16 else torch.float16)
    if "fbgemm" in torch.backends.quantized.supported_engines and not _has_amx():
        _pack_linear_layers(network)
    elif _has_amx():
        return network
    return network.float()


def _has_amx() -> bool:
    return bool(getattr(torch.cpu, "_is_amx_tile_supported", bool)())


class _PackedLinear(torch.nn.Module):
    """Weights in 16 bits, arithmetic in 32.

    Without AMX, bfloat16 reads a prompt many times slower than this, and float32 decodes at a
    third of the speed.
    """

    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        bias = None if linear.bias is None else linear.bias.float()
        self._packed = torch.ops.quantized.linear_prepack_fp16(linear.weight.float(), bias)

    def forward(self, inputs: torch.Tensor) -> Any:
        return torch.ops.quantized.linear_dynamic_fp16(inputs, self._packed)


def _pack_linear_layers(network: torch.nn.Module) -> None:
    def pack(name: str) -> None:
        linear = network.get_submodule(name)
        assert isinstance(linear, torch.nn.Linear)
        network.set_submodule(name, _PackedLinear(linear))

    names = [name for name, layer in network.named_modules() if type(layer) is torch.nn.Linear]
    with (
        warnings.catch_warnings(action="ignore"),
        ThreadPoolExecutor(torch.get_num_threads()) as pool,
    ):
        list(pool.map(pack, names))
