"""How to reach a NATS cluster, and what to show it."""

import re
import ssl
from dataclasses import dataclass
from pathlib import Path

from overworld.cluster.charter import ClusterError

NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
_CREDENTIALS = re.compile(rb"BEGIN NATS USER JWT-*\s+\S.*BEGIN USER NKEY SEED-*\s+S\w{57}", re.S)


@dataclass(frozen=True, kw_only=True)
class NatsAccess:
    """A URL may hold `user:password@` or `token@`. `tls://` or a certificate requires TLS."""

    urls: tuple[str, ...]
    name: str = "overworld"
    creds_file: str | None = None
    ca_file: str | None = None
    cert_file: str | None = None
    key_file: str | None = None
    replicas: int | None = None

    def __str__(self) -> str:
        return ", ".join(re.sub(r"[^/]*@", "", url) for url in self.urls)

    def creds(self) -> str | None:
        """nats-py would read for ever in a file that lacks a part."""
        if self.creds_file is not None:
            try:
                text = Path(self.creds_file).read_bytes()
            except OSError as error:
                raise ClusterError(f"cannot read {self.creds_file}: {error.strerror}") from None
            if not _CREDENTIALS.search(text):
                raise ClusterError(f"{self.creds_file} is no NATS credentials file")
        return self.creds_file

    def tls(self) -> ssl.SSLContext | None:
        if not (self.ca_file or self.cert_file or any(u.startswith("tls:") for u in self.urls)):
            return None
        try:
            context = ssl.create_default_context(cafile=self.ca_file)
            if self.cert_file is not None:
                context.load_cert_chain(self.cert_file, self.key_file)
        except OSError as error:
            files = ", ".join(filter(None, (self.ca_file, self.cert_file, self.key_file)))
            raise ClusterError(f"cannot use {files} for TLS to NATS: {error}") from None
        return context
