"""The script that Home Assistant's interpreter runs."""

import compileall
import gc
import importlib.util
import os
import sys
from pathlib import Path

# Importing and booting make objects that last, which frequent collections would only walk over.
_OBJECTS_BETWEEN_COLLECTIONS = 200_000
_PACKAGE = Path(__file__).parents[1]
_IMPORTED_HERE = ("base", "engine", "ha", "logic", "privacy", "project", "protocol", "source")


def _keep_bytecode() -> None:
    """The host's is for another Python, and once it is isolated the engine can write none."""
    for folder in (_PACKAGE / name for name in _IMPORTED_HERE):
        if os.access(folder, os.W_OK):
            compileall.compile_dir(folder, quiet=2)


def _import_hassay() -> None:
    """By path, since the folder around it holds the host's packages, built for another Python."""
    spec = importlib.util.spec_from_file_location("hassay", _PACKAGE / "__init__.py")
    assert spec and spec.loader
    sys.modules["hassay"] = package = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(package)


def main() -> None:
    sys.dont_write_bytecode = True
    gc.disable()
    _keep_bytecode()
    _import_hassay()
    from hassay.engine.process import memory

    memory.use_huge_pages()
    from hassay.engine import patches, seeding
    from hassay.engine.errors import Unsupported, failure_for
    from hassay.engine.process import importing, isolation, packages
    from hassay.engine.process.channel import Channel
    from hassay.protocol.imports import IMPORTING

    channel = Channel()
    try:
        scratch = isolation.isolate()
        packages.install_on_demand(channel)
        seeding.replace_id_source()
        importing.import_home_assistant()  # first, as it swaps libraries that the rest imports
        from hassay.engine.server import Server

        patches.check_patches()
        patches.check_private_names()
    except (ImportError, AttributeError, Unsupported) as error:
        channel.receive()
        channel.send({"failure": failure_for(Unsupported(str(error).partition(" (/")[0]))})
        return
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    if sys.argv[1:] == [IMPORTING]:
        from hassay.engine.process import custom_imports

        gc.enable()
        custom_imports.serve(channel, scratch)
    Server(channel, scratch).serve()  # it enables the collector once the first load is over


if __name__ == "__main__":
    main()
