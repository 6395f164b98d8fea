"""serve."""

from typing import Annotated

import typer

from commands.common import Heads, reports_errors
from models.registry import Registry


@reports_errors
def serve(
    port: Annotated[int | None, typer.Option(help="Default: $GRADIO_SERVER_PORT, or 7860.")] = None,
    host: Annotated[str | None, typer.Option(help="Default: $GRADIO_SERVER_NAME, or loopback.")] = None,
    heads: Heads = None,
) -> None:
    """Serve the page and the API."""
    import app

    app.serve(Registry(heads), server_name=host, server_port=port)
