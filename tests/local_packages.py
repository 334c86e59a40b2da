"""Packages that a test makes, for uv to find in place of an index."""

import tarfile
import zipfile

from support import write

BACKEND = """
import os, subprocess, zipfile
def build_wheel(folder, config_settings=None, metadata_directory=None):
    if note := os.environ.get("COMPILER_NOTE"):
        subprocess.run(["sh", "-c", 'echo $$ > "$0"; exec sleep 600', note])
    name = "{name}-{version}-py3-none-any.whl"
    with zipfile.ZipFile(os.path.join(folder, name), "w") as wheel:
        for path, text in {files!r}.items():
            wheel.writestr(path, text)
    return name
"""
PROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'


def publish(folder, name, version, *, has_wheel, code=()):
    info = f"{name}-{version}.dist-info"
    metadata = f"Metadata-Version: 2.2\nName: {name}\nVersion: {version}\n"
    files = {
        f"{info}/METADATA": metadata,
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/RECORD": "",
        **dict(code),
    }
    backend = BACKEND.format(name=name, version=version, files=files)
    source = {"PKG-INFO": metadata, "pyproject.toml": PROJECT, "backend.py": backend}
    with tarfile.open(folder / f"{name}-{version}.tar.gz", "w:gz") as archive:
        archive.add(write(folder.parent / "source", source), f"{name}-{version}")
    if has_wheel:
        with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
            for path, text in files.items():
                wheel.writestr(path, text)


def use_as_index(folder, monkeypatch):
    folder.mkdir()
    settings = f'[pip]\nno-index = true\nfind-links = ["{folder}"]\n'
    monkeypatch.setenv(
        "UV_CONFIG_FILE", str(write(folder.parent, {"uv.toml": settings}) / "uv.toml")
    )
    return folder
