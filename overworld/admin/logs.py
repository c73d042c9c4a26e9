"""Log lines that say where they come from, and that no text in them can forge."""

import json
import logging
import re
from datetime import UTC, datetime

from gameplay.engine.whereabouts import whereabouts

MAX_MESSAGE_CHARS = 16_384
# What ends a line or moves a terminal's cursor, less the newline and the tab
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_BARE = re.compile(r"[\w.-]+")
# Libraries that have much to say, and none of it for operators
_TALKATIVE = ("PIL", "filelock", "numba", "watchfiles", "websockets")


def _cut(text: str) -> str:
    if len(text) <= MAX_MESSAGE_CHARS:
        return text
    half = MAX_MESSAGE_CHARS // 2
    return f"{text[:half]} [{len(text) - 2 * half} characters left out] {text[-half:]}"


def _word(value: str | int) -> str:
    return str(value) if _BARE.fullmatch(str(value)) else json.dumps(value)


class TextLines(logging.Formatter):
    """A record starts at the left margin, and all its further lines are indented."""

    def format(self, record: logging.LogRecord) -> str:
        place = " ".join(f"{key}={_word(value)}" for key, value in whereabouts().items())
        head = f"{self.formatTime(record, '%H:%M:%S')} {f'[{place}] ' if place else ''}"
        text = f"{head}{record.levelname} {_cut(super().format(record))}"
        return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text).replace("\n", "\n    ")


class JsonLines(logging.Formatter):
    """One object a line, in ASCII."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            **whereabouts(),
            "message": _cut(record.getMessage()),
        }
        if record.exc_info:
            line["traceback"] = _cut(self.formatException(record.exc_info))
        return json.dumps(line)


def start_logging(level: str, log_format: str = "text") -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines() if log_format == "json" else TextLines())
    logging.basicConfig(handlers=[handler])
    logging.captureWarnings(True)
    logging.getLogger().setLevel(level.upper())
    for library in _TALKATIVE:
        logging.getLogger(library).setLevel(logging.WARNING)
