"""Choosing, fetching and loading a model, in the number format that suits the hardware."""

import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import snapshot_download
from huggingface_hub.errors import (
    GatedRepoError,
    HFValidationError,
    LocalEntryNotFoundError,
    RepositoryNotFoundError,
)

from woodox.errors import UsageError
from woodox.text import one_line, plain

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
        if not (folder / "config.json").exists():
            raise ValueError("it has no config.json (a GGUF file needs llama.cpp and --base-url)")
        # Left unsaid, `transformers` would ask on the terminal whether to run the model's code.
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        if not tokenizer.chat_template:
            raise ValueError("it has no chat template, so it is not an instruction model")
        loaded: Any = transformers.AutoModelForCausalLM.from_pretrained(
            folder, dtype=torch.bfloat16, trust_remote_code=False, output_loading_info=True
        )
        network, report = loaded
        if report["missing_keys"]:
            # They would be filled with random numbers, and the model would talk nonsense.
            raise ValueError(f"it lacks weights, such as {min(report['missing_keys'])}")
        return tokenizer, _fit_to_hardware(network.eval().requires_grad_(False))
    except Exception as error:  # The hub, safetensors and torch each raise their own kinds.
        raise UsageError(
            f"Cannot load the model '{plain(name)}': {why_not_loaded(error)}. "
            f"Check the name, or try hf:{CPU_DEFAULT}."
        ) from error


def why_not_loaded(error: Exception) -> str:
    match error:
        case HFValidationError():
            return "there is no such folder, and it is not a name on Hugging Face (OWNER/MODEL)"
        case GatedRepoError():
            return "it is gated: ask for access on Hugging Face, and set HF_TOKEN"
        case RepositoryNotFoundError():
            return "there is no such folder, and no such model on Hugging Face"
        case LocalEntryNotFoundError():
            return "it is not downloaded yet, and Hugging Face cannot be reached or refused it"
    return one_line(plain(str(error)), 200).rstrip(".")


def fetch(name: str) -> Path:
    """The model's folder. Downloads, with the hub's progress bar, only what is not yet here."""
    if (folder := Path(name).expanduser()).exists():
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

    def __init__(self, linear: torch.nn.Linear, scratch: torch.Tensor) -> None:
        super().__init__()
        bias = None if linear.bias is None else linear.bias.float()
        weight = scratch.resize_(linear.weight.shape)
        self._packed = torch.ops.quantized.linear_prepack_fp16(weight.copy_(linear.weight), bias)

    def forward(self, inputs: torch.Tensor) -> Any:
        return torch.ops.quantized.linear_dynamic_fp16(inputs, self._packed)


def _pack_linear_layers(network: torch.nn.Module) -> None:
    # Packing takes 32-bit weights. Fresh memory for each layer costs more than the copy into it.
    own = threading.local()

    def pack(name: str) -> None:
        linear = network.get_submodule(name)
        assert isinstance(linear, torch.nn.Linear)
        if not hasattr(own, "scratch"):
            own.scratch = torch.empty(0)
        network.set_submodule(name, _PackedLinear(linear, own.scratch))

    names = [name for name, layer in network.named_modules() if type(layer) is torch.nn.Linear]
    with (
        warnings.catch_warnings(action="ignore"),
        ThreadPoolExecutor(torch.get_num_threads()) as pool,
    ):
        list(pool.map(pack, names))
