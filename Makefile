# Needs only python3 and make. uv goes into .uv, and everything else into .venv.
UV := .uv/bin/uv
BIN := .venv/bin
export UV_SYSTEM_CERTS ?= true

.PHONY: setup docs demo test lint serve bench faults

setup: .venv/.synced

$(UV):
	python3 -m venv .uv
	.uv/bin/pip install --quiet uv

.venv/.synced: pyproject.toml uv.lock | $(UV)
	$(UV) sync --quiet --locked --all-groups --compile-bytecode
	touch $@

demo: setup
	$(BIN)/termsieve select examples/bugs.csv --text summary --text description --label label \
		--out out/demo --overwrite

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	$(BIN)/pytest

serve: setup
	exec $(BIN)/termsieve serve $(ARGS)

bench: setup
	$(BIN)/python -m benchmarks $(ARGS)

faults: setup
	$(BIN)/python -m benchmarks.faults $(ARGS)

docs: setup
	$(BIN)/python scripts/settings_page.py
