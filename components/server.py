"""Serving the page to strangers: what Gradio allows by default, and Locus does not."""

import re
from typing import Any, NoReturn

import gradio as gr
from gradio import processing_utils
from starlette.middleware import Middleware
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from components.theme import PALETTE_CSS, THEME
from models.files import ASSETS
from models.limits import MEGABYTE, PAGE_MEGABYTES
from models.registry import on_zero_gpu

_REMEMBERED_VISITS = 200
# These fetch an address for the caller, or write a visit's values or a recording to disk.
_CLOSED_ROUTES = re.compile(
    r"/gradio_api/(file[=/]\s*https?:|proxy=|deep_link|process_recording|run-history)", re.I
)


def launch(page: gr.Blocks, **options: Any) -> None:
    # Gradio downloads any address that a caller gives in place of a file, and has no setting against it.
    processing_utils.async_ssrf_protected_download = _refuse_download
    if on_zero_gpu():
        import spaces

        # ZeroGPU won't start a Space with no such function. Locus computes on the CPU, and spends no quota.
        spaces.GPU(_idle)
    body_limit = Middleware(RequestBodyLimitMiddleware, max_body_size=(PAGE_MEGABYTES + 2) * MEGABYTE)
    page.launch(
        theme=THEME,
        css=PALETTE_CSS,
        css_paths=ASSETS / "style.css",
        max_file_size=PAGE_MEGABYTES * MEGABYTE,
        state_session_capacity=_REMEMBERED_VISITS,
        app_kwargs={"middleware": [body_limit, Middleware(_close_routes)]},
        footer_links=["api"],
        ssr_mode=False,
        run_history=False,
        enable_monitoring=False,
        mcp_server=False,
        **options,
    )


def _close_routes(app: ASGIApp) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        closed = _CLOSED_ROUTES.search(scope.get("path", ""))
        await (PlainTextResponse("Locus does not offer this.", 403) if closed else app)(scope, receive, send)

    return guarded


async def _refuse_download(url: str, cache_dir: str) -> NoReturn:
    raise gr.Error("Locus fetches no files by address. Upload the file.", print_exception=False)


def _idle() -> None:
    pass
