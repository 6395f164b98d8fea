PYTHON ?= python3
BIN := .venv/bin
VIEWER := assets/vendor/3Dmol-min.js

.PHONY: install run test lint deploy

install: .venv/installed $(VIEWER)

run: install
	$(BIN)/python app.py

test: install
	$(BIN)/python -m pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

deploy: install
	$(BIN)/python -m commands.deploy $(or $(SPACE),$(error Name the Space: make deploy SPACE=user/name))

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --editable ".[dev]"
	touch $@

# Optional: without a local copy the page loads 3Dmol.js from py3Dmol's CDN.
$(VIEWER):
	@mkdir -p $(@D)
	@cd $(@D) && command -v npm >/dev/null && archive=$$(npm pack --silent 3dmol@2.5.5) \
		&& tar -xzf $$archive --strip-components=2 package/build/$(@F) && rm $$archive \
		|| echo "No local 3Dmol.js (it needs npm); the 3D view will use the CDN."
