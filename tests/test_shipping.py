"""What goes to a Space and into a wheel is enough to run on."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from huggingface_hub import HfApi, RepoUrl
from huggingface_hub.utils import filter_repo_objects

from commands.deploy import deploy
from tests.helpers import IL2, ROOT


@pytest.fixture
def uploaded(monkeypatch):
    """The paths that `make deploy` gives to the hub."""
    paths = []

    def upload_folder(api, folder_path, allow_patterns, **_):
        files = [
            path.relative_to(folder_path).as_posix() for path in folder_path.rglob("*") if path.is_file()
        ]
        paths.extend(filter_repo_objects(files, allow_patterns=allow_patterns))

    monkeypatch.setattr(HfApi, "create_repo", lambda _, name, **__: RepoUrl(f"spaces/{name}"))
    monkeypatch.setattr(HfApi, "upload_folder", upload_folder)
    deploy("user/name")
    return paths


def test_the_upload_has_every_head_and_nothing_stray_and_builds_the_page(uploaded, tmp_path):
    heads = list((ROOT / "assets" / "heads").iterdir())
    assert {f"assets/heads/{path.name}" for path in heads} < set(uploaded)
    assert max(path.stat().st_size for path in heads) < 10_000_000
    assert {path.suffix for path in heads} == {".json", ".safetensors"}
    assert not [path for path in uploaded if re.search(r"^\.|^tests|__pycache__", path)]
    for path in uploaded:
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / path, tmp_path / path)
    script = (
        "import sys, app; app.build(app.Registry(), app.Databases()); "
        "print('transformers' in sys.modules, 'commands' in sys.modules, app.viewer.ASSETS.parent)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).split() == [
        "False",
        "False",
        str(tmp_path),
    ]


def test_the_front_matter_names_the_pinned_gradio_and_the_default_encoders(registry):
    front_matter = (ROOT / "README.md").read_text().split("---")[1]
    version = re.search("^gradio==(.+)$", (ROOT / "requirements.txt").read_text(), re.MULTILINE)[1]
    assert f"sdk_version: {version}\n" in front_matter
    for task in ("protein", "physh"):
        assert f"  - {registry.checkpoints(task)[0].card.encoder}" in front_matter


def test_an_installed_wheel_localizes_outside_the_checkout(tmp_path):
    source = shutil.copytree(
        ROOT, tmp_path / "source", ignore=shutil.ignore_patterns(".*", "build", "*.egg-info")
    )
    site = tmp_path / "site"
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", site, source], check=True
    )
    assert all((site / path.relative_to(source)).exists() for path in source.glob("assets/*/*"))
    shutil.rmtree(source)
    (tmp_path / "in.fa").write_text(IL2)
    environment = os.environ | {"PYTHONPATH": str(site)}
    table = subprocess.check_output(
        [site / "bin" / "locus", "localize", "in.fa"], cwd=tmp_path, env=environment
    )
    assert b"in,Extracellular,Signal peptide," in table
