"""A folder of static files, as a browser may read it."""

import mimetypes
import os
import re
import stat
from collections.abc import Mapping
from http import HTTPStatus
from pathlib import Path

from netcore.plain_http import CHUNK_BYTES, LargeFile, Page

MAX_FILE_BYTES = 256 * 2**20
MAX_DEPTH = 32
NOT_FOUND = Page.saying(HTTPStatus.NOT_FOUND, "There is no such page.")

# A backslash or a colon would reach outside the folder on Windows.
_SAFE_NAME = re.compile(r"[^.\\:\x00-\x1f][^\\:\x00-\x1f]*")
# Python's own table, without the machine's, and with what its older versions lack.
_CONTENT_TYPES = mimetypes.MimeTypes().types_map[True] | {
    ".flac": "audio/flac",
    ".glb": "model/gltf-binary",
    ".gltf": "model/gltf+json",
    ".js": "text/javascript",
    ".m4a": "audio/mp4",
    ".map": "application/json",
    ".md": "text/markdown",
    ".mjs": "text/javascript",
    ".ogg": "audio/ogg",
    ".otf": "font/otf",
    ".ts": "text/plain",
    ".ttf": "font/ttf",
    ".webp": "image/webp",
    ".woff": "font/woff",
    ".woff2": "font/woff2",
}


class Folder:
    """Serves what is inside `root`, but no name that starts with a dot and no listing."""

    def __init__(self, root: Path, headers: Mapping[str, str] | None = None) -> None:
        self._root = root.resolve()
        self._headers = {"Cache-Control": "no-cache", **(headers or {})}

    def has_index(self, path: str) -> bool:
        return self._find(f"{path}/index.html") is not None

    def page(self, path: str, known_tags: str) -> Page:
        """`path` is decoded and starts with a slash. `known_tags` is the If-None-Match header."""
        found = self._find(f"{path}index.html" if path.endswith("/") else path)
        if found is None:
            return NOT_FOUND
        file, facts = found
        if facts.st_size > MAX_FILE_BYTES:
            problem = f"That file is over the limit of {MAX_FILE_BYTES // 2**20} MiB."
            return Page.saying(HTTPStatus.FORBIDDEN, problem)
        tag = f'"{facts.st_mtime_ns:x}-{facts.st_size:x}"'
        headers = {**self._headers, "ETag": tag}
        if tag in known_tags or known_tags == "*":
            return Page(HTTPStatus.NOT_MODIFIED, headers=headers)
        kind = _CONTENT_TYPES.get(file.suffix.lower(), "application/octet-stream")
        if kind.startswith("text/"):
            kind += "; charset=utf-8"
        if facts.st_size > CHUNK_BYTES:
            return Page(HTTPStatus.OK, LargeFile(file, facts.st_size), kind, headers)
        try:
            return Page(HTTPStatus.OK, file.read_bytes(), kind, headers)
        except OSError:
            return NOT_FOUND

    def _find(self, path: str) -> tuple[Path, os.stat_result] | None:
        names = path.split("/")[1:]
        if len(names) > MAX_DEPTH or not all(map(_SAFE_NAME.fullmatch, names)):
            return None
        try:
            file = self._root.joinpath(*names).resolve(strict=True)
            inside, facts = file.relative_to(self._root), file.stat()
        except (OSError, RuntimeError, ValueError):  # missing, a loop of links, or outside
            return None
        is_hidden = any(name.startswith(".") for name in inside.parts)  # a link may lead to one
        is_readable = stat.S_ISREG(facts.st_mode) and os.access(file, os.R_OK)
        return (file, facts) if is_readable and not is_hidden else None
