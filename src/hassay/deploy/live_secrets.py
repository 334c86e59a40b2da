"""The target's secrets files, read to find missing names and to keep their values out of output."""

import posixpath
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from hassay.base.errors import CannotRun
from hassay.deploy.checkout.payload import Payload
from hassay.deploy.target.folder import Target
from hassay.privacy.masking import remember_secrets
from hassay.source.nodes import Kind, Node
from hassay.source.secrets import SECRETS_FILE
from hassay.source.sources import Sources
from hassay.source.yaml_file import Budget, parse_yaml


class LiveSecrets:
    """They are held in memory only. Home Assistant's messages quote them, so they are masked."""

    def __init__(self, target: Target, payload: Payload | None) -> None:
        self._target = target
        self._uses = list(payload.tagged("!secret")) if payload else []
        wanted = {SECRETS_FILE, *(file for path, _, _ in self._uses for file in _searched(path))}
        self._files = {
            name: self._parse(name, content)
            for name, content in target.fetch(sorted(wanted)).items()
            if content is not None
        }
        for file in self._files.values():
            remember_secrets(file)

    def missing(self) -> Iterator[str]:
        for path, line, name in self._uses:
            files = {file: self._files[file] for file in _searched(path) if file in self._files}
            for file, node in files.items():
                if node.kind is Kind.BROKEN:
                    raise CannotRun(f"{self._target}: {file} is not valid YAML")
            if not any(name in node for node in files.values()):
                yield f"{path}:{line}: the secret {name} is not in the target's {SECRETS_FILE}"

    def _parse(self, name: str, content: bytes, depth: int = 0) -> Node:
        def tagged(tag: str, argument: Node) -> Node:
            path = posixpath.normpath(PurePosixPath(name).parent / argument.text)
            if tag != "!include" or depth or path.startswith(("/", "..")):
                return argument
            return self._parse(path, self._target.fetch([path])[path] or b"", depth + 1)

        text = content.decode("utf-8-sig", errors="replace")
        return parse_yaml(Sources(Path()), name, text, Budget(), tagged)


def _searched(path: str) -> list[str]:
    return [str(folder / SECRETS_FILE) for folder in PurePosixPath(path).parents]
