FROM python:3.13-slim AS build
RUN pip install --no-cache-dir uv
ENV UV_PROJECT_ENVIRONMENT=/opt/termsieve UV_COMPILE_BYTECODE=1 UV_LINK_MODE=copy
WORKDIR /source
# The libraries first, so that a change of termsieve's own code reuses this layer.
COPY pyproject.toml uv.lock ./
RUN uv sync --frozen --no-default-groups --no-install-project
COPY README.md LICENSE ./
COPY shared shared
COPY services services
COPY workers workers
RUN uv sync --frozen --no-default-groups --no-editable

FROM python:3.13-slim
# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 10001 --create-home termsieve \
    && install --directory --owner 10001 --mode 700 /data /secrets /cache
COPY --from=build /opt/termsieve /opt/termsieve
ENV PATH=/opt/termsieve/bin:$PATH NUMBA_CACHE_DIR=/cache
USER 10001
WORKDIR /home/termsieve
CMD ["termsieve", "--help"]
