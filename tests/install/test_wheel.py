from pathlib import PurePosixPath
from zipfile import ZipFile

NOT_SHIPPED = {
    ".ci",
    ".github",
    "benchmarks",
    "configs",
    "docs",
    "examples",
    "requirements",
    "tests",
}


def is_shipped(name):
    path = PurePosixPath(name)
    if len(path.parts) == 1:
        return path.suffix == ".py" or name == "py.typed"
    return path.parts[0] not in NOT_SHIPPED


def test_the_wheel_holds_every_module_and_data_file_and_nothing_else(wheel, source_files):
    with ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert held == {f"cardnight/{name}" for name in source_files if is_shipped(name)}
    assert {"cardnight/py.typed", "cardnight/agents/weights/crazy-eights.safetensors"} <= held
