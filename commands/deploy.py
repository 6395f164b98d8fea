"""Uploading the app to a Hugging Face Space: python -m commands.deploy user/name."""

import typer
from huggingface_hub import HfApi
from huggingface_hub.errors import HfHubHTTPError, HFValidationError

from commands.common import reports_errors, say
from models.errors import LocusError
from models.files import ASSETS

# A list of what goes, so that nothing else that lies in the checkout does.
UPLOADED = [
    *("README.md", "LICENSE", "CHANGELOG.md", "requirements.txt", "app.py"),
    *("components/*.py", "models/*.py", "docs/*.md", "docs/screenshot.png"),
    *("assets/heads/*.json", "assets/heads/*.safetensors", "assets/examples/*", "assets/vendor/3Dmol-min.js"),
    *("assets/cell.svg", "assets/style.css", "assets/viewer.html"),
]


@reports_errors
def deploy(space: str) -> None:
    """Create the Space if it is new, and upload the app with its heads."""
    hub = HfApi()
    try:
        address = hub.create_repo(space, repo_type="space", space_sdk="gradio", exist_ok=True)
        hub.upload_folder(
            repo_id=address.repo_id,
            repo_type="space",
            folder_path=ASSETS.parent,
            allow_patterns=UPLOADED,
            # Weights are named by their content, so old ones would pile up.
            delete_patterns=["assets/heads/*.safetensors", "components/*.py", "models/*.py"],
            commit_message="Deploy Locus",
        )
    except (HfHubHTTPError, HFValidationError) as error:
        raise LocusError(f"{error}\nCheck the name, and log in with `hf auth login`.") from error
    say(f"Uploaded to {address}")


if __name__ == "__main__":
    typer.run(deploy)
