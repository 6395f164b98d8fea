"""The PhySH vocabulary: the labels that we predict, and the way up to them from any concept."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from models.cards import Label
from models.errors import InputError
from models.files import read_text

DISCIPLINES, AREAS = LEVELS = ("disciplines", "research_areas")
CONCEPTS = "concepts"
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
        # Neither direction is complete in the release.
        self._parents: dict[str, set[str]] = defaultdict(set)
        for key, node in nodes.items():
            self._parents[key].update(_links(node, _SKOS + "broader"))
            for child in _links(node, _SKOS + "narrower"):
                self._parents[child].add(key)

        live = sorted(
            (node for node in nodes.values() if not _deprecated(node)), key=lambda n: (_name(n), _uuid(n))
        )
        # The root of the taxonomy is typed as a discipline too, but uses no facet.
        disciplines = [node for node in live if _is(node, "Discipline") and _CORE + "usesFacet" in node]
        areas = [node for node in live if facet in _links(node, _CORE + "inFacet")]
        below = [node for node in live if facet not in _links(node, _CORE + "inFacet")]
        concepts = _labels(below, areas, lambda node: self.with_ancestors([_uuid(node)]))
        self.labels = {
            DISCIPLINES: _labels(disciplines, [], lambda _: ()),
            AREAS: _labels(areas, disciplines, lambda node: _links(node, _CORE + "inDiscipline")),
            CONCEPTS: [label for label in concepts if label.parents],
        }
        self.names = {key: [_name(node), *_synonyms(node)] for key, node in nodes.items()}
        self._other_facets = {
            _plain(key) for key, node in nodes.items() if _is(node, "Facet") and key != facet
        }
        # A discipline and a concept can share a name. A heading's own name comes before another's synonym.
        self._keys: dict[tuple[str, bool], list[str]] = defaultdict(list)
        for texts in (lambda key: [key, self.names[key][0]], lambda key: self.names[key][1:]):
            taken = set(self._keys)
            for key, node in nodes.items():
                for entry in {(_plain(text), _is(node, "Discipline")) for text in texts(key)} - taken:
                    self._keys[entry].append(key)

    def find(self, text: str, discipline: bool) -> list[str]:
        """The headings with this name, synonym, DOI or UUID, in any case and with or without hyphens."""
        return self._keys.get((_plain(text), discipline), [])

    def is_other_facet(self, key: str) -> bool:
        return _plain(key) in self._other_facets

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


def _synonyms(node: Node) -> list[str]:
    return [label["@value"] for kind in ("altLabel", "hiddenLabel") for label in node.get(_SKOS + kind, [])]


def _plain(text: str) -> str:
    return re.sub(r"[\s–-]", "", text.strip().removeprefix(CONCEPT_ADDRESS)).lower().replace("&amp;", "&")


def _labels(nodes: list[Node], above: list[Node], parents: Callable[[Node], Iterable[str]]) -> list[Label]:
    index = {_uuid(node): i for i, node in enumerate(above)}
    return [
        Label(
            id=_uuid(node),
            name=_name(node),
            parents=sorted(index[key] for key in parents(node) if key in index),
        )
        for node in nodes
    ]
