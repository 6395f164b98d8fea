"""The PhySH vocabulary: the labels that we predict, and the way up to them from any concept."""

import json
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from models.cards import Label
from models.errors import InputError
from models.files import read_text

DISCIPLINES, AREAS = LEVELS = ("disciplines", "research_areas")
CONCEPT_ADDRESS = "https://doi.org/10.29172/"

_CORE = "https://physh.org/rdf/2018/01/01/core#"
_SKOS = "http://www.w3.org/2004/02/skos/core#"

Node = dict[str, Any]


class Taxonomy:
    def __init__(self, path: Path) -> None:
        """Read PhySH's JSON-LD release."""
        try:
            nodes = {_uuid(node): node for node in json.loads(read_text(path))}
            facet = next(
                key for key, node in nodes.items() if _is(node, "Facet") and _name(node) == "Research Areas"
            )
        except (json.JSONDecodeError, TypeError, KeyError, StopIteration) as error:
            raise InputError(f"{path.name} is not the PhySH vocabulary in JSON-LD.") from error
        self.ids = set(nodes)
        live = [node for node in nodes.values() if not _deprecated(node)]
        self.labels = {
            # The root of the taxonomy is typed as a discipline too, but uses no facet.
            DISCIPLINES: _labels(
                node for node in live if _is(node, "Discipline") and _CORE + "usesFacet" in node
            ),
            AREAS: _labels(node for node in live if facet in _links(node, _CORE + "inFacet")),
        }
        # Neither direction is complete in the release.
        self._parents: dict[str, set[str]] = defaultdict(set)
        for key, node in nodes.items():
            self._parents[key].update(_links(node, _SKOS + "broader"))
            for child in _links(node, _SKOS + "narrower"):
                self._parents[child].add(key)

    def with_ancestors(self, concepts: Iterable[str]) -> set[str]:
        found: set[str] = set()
        frontier = set(concepts)
        while frontier:
            found |= frontier
            frontier = {parent for concept in frontier for parent in self._parents[concept]} - found
        return found


def _uuid(node: Node) -> str:
    return node["@id"].removeprefix(CONCEPT_ADDRESS)


def _name(node: Node) -> str:
    return node[_CORE + "prefLabel"][0]["@value"]


def _is(node: Node, kind: str) -> bool:
    return _CORE + kind in node["@type"]


def _deprecated(node: Node) -> bool:
    return any(flag["@value"] for flag in node.get(_CORE + "deprecated", []))


def _links(node: Node, relation: str) -> list[str]:
    return [_uuid(target) for target in node.get(relation, [])]


def _labels(nodes: Iterable[Node]) -> list[Label]:
    return [Label(id=key, name=name) for name, key in sorted((_name(node), _uuid(node)) for node in nodes)]
