"""One request to an OpenAI-compatible endpoint."""

import json
from dataclasses import dataclass, field

MAX_BODY_BYTES = 64 * 1024
_MOST_TOKENS = 80
_PATH = "/chat/completions"


class EndpointError(Exception):
    """Its text never has the address, the key or the body, so it can be logged."""


@dataclass(frozen=True)
class Endpoint:
    url: str = field(repr=False)
    model: str
    key: str = field(repr=False)

    async def complete(self, messages: list[dict[str, str]], seed: int) -> str:
        """The reply's text. The caller bounds the time."""
        import aiohttp

        request = {"model": self.model, "messages": messages, "seed": seed, "stream": False}
        request |= {"max_tokens": _MOST_TOKENS, "temperature": 0.7}
        headers = {"Accept-Encoding": "identity"}
        if self.key:
            headers["Authorization"] = f"Bearer {self.key}"
        url, body = self.url.rstrip("/").removesuffix(_PATH) + _PATH, bytearray()
        try:
            async with (
                aiohttp.ClientSession(auto_decompress=False) as http,
                http.post(url, json=request, headers=headers, allow_redirects=False) as response,
            ):
                if response.status != 200:
                    raise EndpointError(f"HTTP status {response.status}")
                async for chunk in response.content.iter_any():
                    body += chunk
                    if len(body) > MAX_BODY_BYTES:
                        raise EndpointError(f"a reply of over {MAX_BODY_BYTES:,} bytes")
        except (ValueError, aiohttp.NonHttpUrlClientError):
            raise EndpointError("talk_url is no http(s) address, or the key is malformed") from None
        except (aiohttp.ClientError, OSError) as error:
            raise EndpointError(f"no answer ({type(error).__name__})") from None
        return self._text_in(body)

    def _text_in(self, body: bytearray) -> str:
        try:
            text = json.loads(body)["choices"][0]["message"]["content"]
        except (ValueError, LookupError, TypeError, RecursionError):
            text = None
        if not isinstance(text, str):
            raise EndpointError("a reply that is no chat completion")
        if self.key and self.key in text:
            raise EndpointError("a reply that has the key in it")
        return text
