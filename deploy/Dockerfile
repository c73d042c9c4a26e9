# From the root of the checkout: docker build -f deploy/Dockerfile -t overworld .
FROM python:3.11-slim-bookworm AS build
WORKDIR /src
COPY pyproject.toml constraints.txt README.md ./
COPY netcore netcore
COPY replication replication
COPY gameplay gameplay
COPY client_sdk client_sdk
COPY overworld overworld
RUN python -m venv /opt/overworld \
 && /opt/overworld/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.11-slim-bookworm
COPY --from=build /opt/overworld /opt/overworld
RUN useradd --uid 10001 overworld \
 && install -d -o overworld /data /var/cache/overworld
USER 10001
WORKDIR /data
ENV PATH=/opt/overworld/bin:$PATH \
    NUMBA_CACHE_DIR=/var/cache/overworld \
    PYTHONUNBUFFERED=1
# Compile the kernels now, so that a container on the same kind of CPU starts in seconds.
RUN python -c "from overworld.server.warmup import compile_kernels; compile_kernels()"
ENV OVERWORLD_HOST=0.0.0.0 \
    OVERWORLD_PORT=7777 \
    OVERWORLD_CRASH_DIR=/data/crashes \
    XDG_STATE_HOME=/data \
    OVERWORLD_BANS_FILE=/data/bans.json
VOLUME /data
EXPOSE 7777
HEALTHCHECK --start-period=120s CMD ["python", "-c", "import os, urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:' + os.environ['OVERWORLD_PORT'] + '/healthz', timeout=5)"]
ENTRYPOINT ["overworld"]
CMD ["serve", "roam"]
