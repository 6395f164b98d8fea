"""The 3D cartoon."""

from html import escape
from urllib.parse import quote

import numpy as np
import py3Dmol
from plotly.colors import unlabel_rgb

from components import markup
from components.theme import NEUTRAL, SIGNAL_COLOURS, weight_colours, weight_scale
from models.files import ASSETS
from models.protein.export import backbone_trace
from models.protein.results import Localization
from models.protein.signals.kinds import Signal
from models.protein.structures import Chain

LOCAL_SCRIPT = ASSETS / "vendor" / "3Dmol-min.js"

_UNWEIGHTED = "#5b6472"
# AlphaFold DB's bands, by their lower bounds.
_PLDDT_BANDS = [
    (90, "#0053d6", "above 90"),
    (70, "#65cbf3", "70–90"),
    (50, "#ffdb13", "50–70"),
    (0, "#ff7d45", "below 50"),
]


def structure_view(result: Localization, show_plddt: bool) -> str:
    chain = result.protein.chain
    if chain is None:
        return ""
    colours, legend = colouring(result, chain, show_plddt)
    marked = signal_residues(result)
    for signal, numbers in marked.items():
        where = "spheres" if numbers else "not in this structure"
        legend += _swatch(SIGNAL_COLOURS[signal.kind], f"{signal.name} ({where})")
    document = escape(_document(chain, colours, marked))
    frame = f'<iframe class="viewer" title="3D structure" srcdoc="{document}"></iframe>'
    return f'{frame}<div class="legend">{legend}</div>'


def signal_residues(result: Localization) -> dict[Signal, list[int]]:
    """Each signal's residues, as the drawn chain numbers them."""
    index = result.protein.chain_index
    return {signal: [i + 1 for i in index[signal.start : signal.stop] if i >= 0] for signal in result.signals}


def colouring(result: Localization, chain: Chain, show_plddt: bool) -> tuple[list[str], str]:
    """A colour for each residue of the chain, and the legend."""
    if show_plddt and chain.plddt is not None:
        bands = [next(colour for bound, colour, _ in _PLDDT_BANDS if value >= bound) for value in chain.plddt]
        return bands, "pLDDT " + "".join(_swatch(colour, text) for _, colour, text in _PLDDT_BANDS)
    if result.weights is None:
        return [NEUTRAL] * len(chain.residues), f"Not coloured: {result.aggregator} has no residue weights."

    colours = [_UNWEIGHTED] * len(chain.residues)
    for index, weight, colour in zip(
        result.protein.chain_index, result.weights, weight_colours(result.weights), strict=True
    ):
        if index >= 0 and not np.isnan(weight):
            colours[index] = "#" + bytes(map(round, unlabel_rgb(colour))).hex()
    scale, low, high = weight_scale(result.weights)
    ramp = f'<span class="ramp" style="background:linear-gradient(to right,{",".join(scale)})"></span>'
    legend = f"{str(result.weight_kind).capitalize()} <span>{low:.2g}{ramp}{high:.2g}</span>"
    if _UNWEIGHTED in colours:
        legend += _swatch(_UNWEIGHTED, "not read by the model")
    magnitudes = np.abs(result.weights)
    if (unseen := 1 - np.nansum(result.protein.along_chain(magnitudes)) / np.nansum(magnitudes)) > 0.1:
        legend += markup.note(f"{unseen:.0%} of the weight lies on residues that the structure lacks.")
    return colours, legend


def _swatch(colour: str, text: str) -> str:
    return f'<span><span class="swatch" style="background:{colour}"></span>{text}</span>'


def _document(chain: Chain, colours: list[str], marked: dict[Signal, list[int]]) -> str:
    script = {"js": f"gradio_api/file={quote(LOCAL_SCRIPT.as_posix())}"} if LOCAL_SCRIPT.exists() else {}
    view = py3Dmol.view(width="100%", height="100vh", **script)
    view.setBackgroundColor("white", 0)
    view.addModel(backbone_trace(chain), "pdb")
    scheme = {"colorscheme": {"prop": "resi", "map": dict(enumerate(colours, start=1))}}
    # A cartoon takes its orientation from the carbonyl oxygens.
    has_backbone = any(residue.find_atom("O", "*") for residue in chain.residues)
    view.setStyle(
        {"cartoon": scheme}
        if has_backbone
        else {"cartoon": scheme | {"style": "trace"}, "sphere": scheme | {"radius": 0.8}}
    )
    for signal, numbers in marked.items():
        if numbers:
            view.addStyle(
                {"resi": numbers, "atom": "CA"},
                {"sphere": {"color": SIGNAL_COLOURS[signal.kind], "radius": 1.3}},
            )
    view.zoomTo()
    return (ASSETS / "viewer.html").read_text(encoding="utf-8") + view.write_html()
