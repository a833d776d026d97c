"""Weights files, and the run folders that hold them. Nothing here unpickles."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from cardnight.agents.network import Weights, features_of, layer_shapes
from cardnight.envs.compiled.arrays import Array
from cardnight.envs.games import Rules, game_named
from cardnight.envs.mix import Mix, checked_mix
from cardnight.errors import InputError
from cardnight.storage import read_toml, write_atomically

FORMAT_VERSION = 3  # Version 2 lacks the last features of foresight, and version 1 all of them.
_FORESIGHT_OF_VERSION_2 = 185  # Features of a situation.
WEIGHTS_FILE = "agent.safetensors"
MODEL_FILE = "model.zip"
RECORD_FILE = "run.json"
RUNS_FOLDER = Path("runs")
PICKLED = (".zip", ".pt", ".pth", ".pkl")
CHECKSUM, _SHA256 = "checksum", "sha256:"
NETWORK = "network"  # In the metadata of a file for a user's own network: the name of its class.


class Trained(NamedTuple):
    rules: Rules  # The rules of training. The weights can play the same game under any options.
    weights: Weights


def save_weights(path: Path, trained: Trained, steps: int, network: str | None = None) -> None:
    game, mix = trained.rules.game, trained.rules.mix
    metadata = {
        "format_version": str(FORMAT_VERSION),
        "game": game.name,
        "env_version": game.env_name,
        "options": json.dumps(trained.rules.options.as_dict()),
        "steps": str(steps),
        **({"mix": json.dumps(mix)} if mix else {}),
        **({NETWORK: network} if network else {}),
    }
    write_tensors(path, trained.weights, metadata)


def write_tensors(path: Path, tensors: Mapping[str, Array], metadata: Mapping[str, str]) -> None:
    """The same content always gives the same bytes, which safetensors alone does not promise."""
    if name := _first_not_finite(tensors, metadata):
        raise InputError(f"{path} is left as it was: {name} has values that are not finite")
    content = save(dict(tensors), {**metadata, CHECKSUM: _checksum(tensors, metadata)})
    end = 8 + int.from_bytes(content[:8], "little")
    header = json.dumps(json.loads(content[8:end]), sort_keys=True, separators=(",", ":")).encode()
    header += b" " * (-len(header) % 8)
    write_atomically(path, len(header).to_bytes(8, "little") + header + content[end:])


def read_tensors(path: Path, what: str, version: int) -> tuple[dict[str, Array], dict[str, str]]:
    """The arrays and metadata of one of this package's safetensors files."""
    if not path.is_file():
        raise InputError(f"there is no {what} at {path}")
    try:
        with safe_open(path, framework="numpy") as file:
            metadata = file.metadata() or {}
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (SafetensorError, TypeError, ValueError, OSError) as error:
        raise InputError(f"{path} is cut short, damaged or not a {what}: {error}") from None
    if "format_version" not in metadata:
        raise InputError(f"{path} is not a cardnight {what}: it has no format version")
    if metadata["format_version"] not in map(str, range(1, version + 1)):
        raise InputError(
            f"{path} has format version {metadata['format_version']}, and this cardnight reads "
            f"up to version {version}: upgrade cardnight"
        )
    # A checksum is optional. Find one by its key or by its prefix, as either may be damaged.
    sums = {key: text for key, text in metadata.items() if key == CHECKSUM or text[:7] == _SHA256}
    rest = {key: text for key, text in metadata.items() if key not in sums}
    if sums and sums != {CHECKSUM: _checksum(tensors, rest)}:
        raise InputError(f"{path} is damaged: it does not match its checksum")
    if name := _first_not_finite(tensors, metadata):
        raise InputError(f"{path} is damaged: {name} has values that are not finite")
    return tensors, metadata


def _checksum(tensors: Mapping[str, Array], metadata: Mapping[str, str]) -> str:
    forms = {name: [array.dtype.name, array.shape] for name, array in tensors.items()}
    digest = hashlib.sha256(json.dumps([metadata, forms], sort_keys=True).encode())
    for name in sorted(tensors):
        digest.update(tensors[name].tobytes())
    return _SHA256 + digest.hexdigest()


def _first_not_finite(tensors: Mapping[str, Array], metadata: Mapping[str, str]) -> str | None:
    """A user's network may hold infinities, as an attention mask does."""
    is_wrong = np.isnan if NETWORK in metadata else lambda array: ~np.isfinite(array)
    return next((name for name, array in tensors.items() if is_wrong(array).any()), None)


def load_weights(path: Path, own_network: bool = False) -> Trained:
    """Load a weights file, or the one in a run folder. `own_network` says which kind it must be."""
    if path.suffix.lower() in PICKLED and not path.is_dir():
        advice = f"load it in a function of your own, and give module:factory:{path}"
        if path.suffix.lower() == ".zip":
            advice = f"give sb3:{path}"
        raise InputError(
            f"{path} is not loaded as it is, because such a file can run code. "
            f"If you trust it, {advice}"
        )
    path = path / WEIGHTS_FILE if path.is_dir() else path
    weights, metadata = read_tensors(path, "weights file", FORMAT_VERSION)
    if NETWORK in metadata and not own_network:
        raise InputError(
            f"{path.parent} has a network of its own, {metadata[NETWORK]}, whose code would have "
            f"to run. If you trust it, give sb3:{path.with_name(MODEL_FILE)}"
        )
    if own_network and NETWORK not in metadata:
        raise InputError(f"{path} has weights for the default network, and not for yours")
    try:
        game = game_named(metadata["game"])
        mix = checked_mix(json.loads(metadata.get("mix", "[]")))
        if not mix and metadata["format_version"] == "1":
            mix = _mix_beside(path)
        rules = Rules(game, game.options_from(json.loads(metadata["options"])), mix)
        if metadata["env_version"] != game.env_name:
            raise InputError(f"it is for {metadata['env_version']}, not {game.env_name}")
        if not own_network:
            _check_shapes(rules, weights)
    except (KeyError, TypeError, ValueError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path} cannot be used: {cause}") from None
    return Trained(rules, weights)


def _mix_beside(weights: Path) -> Mix:
    """A run of release 0.1.0 has its mix only in its config."""
    with suppress(InputError, OSError):
        if weights.name == WEIGHTS_FILE:
            return checked_mix(read_toml(weights.with_name("config.toml")).get("mix", []))
    return ()


def _check_shapes(rules: Rules, weights: Weights) -> None:
    layers = layer_shapes(features_of(rules.game, weights), len(weights["context.bias"]))
    most, units = layers["situation"]
    if weights["situation.weight"].shape == (units, _FORESIGHT_OF_VERSION_2):
        layers["situation"] = min(most, _FORESIGHT_OF_VERSION_2), units
    for layer, (inputs, outputs) in layers.items():
        for name, shape in ((f"{layer}.weight", (outputs, inputs)), (f"{layer}.bias", (outputs,))):
            array = weights[name]
            if array.shape != shape or array.dtype != np.float32:
                raise InputError(f"{name} should be float32 values of shape {shape}")


def steps_of(run: Path) -> int:
    """How many decisions the weights in a run folder were trained on."""
    return int(read_tensors(run / WEIGHTS_FILE, "weights file", FORMAT_VERSION)[1].get("steps", 0))


def find_runs(folder: Path = RUNS_FOLDER, in_sweeps: bool = False) -> list[Path]:
    """The run folders in `folder` that hold weights, newest first. `in_sweeps` adds sweeps' runs.

    >>> newest = find_runs(Path("runs"))[:1]
    """
    depths = ("*", "*/*") if in_sweeps else ("*",)
    found = [file for depth in depths for file in folder.glob(f"{depth}/{WEIGHTS_FILE}")]
    files = sorted(found, key=lambda file: file.stat().st_mtime_ns)
    return [file.parent for file in reversed(files)]
