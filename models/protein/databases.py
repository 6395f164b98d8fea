"""Fetching sequences and structures by identifier."""

import json
import re
import time
from dataclasses import dataclass
from functools import lru_cache

import httpx

from models.errors import InputError
from models.files import decode
from models.limits import MEGABYTE, PAGE_MEGABYTES

_ACCESSION = re.compile(
    r"([OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d([A-Z][A-Z\d]{2}\d){1,2})(-\d{1,3})?", re.I | re.ASCII
)
_PDB_ID = re.compile(r"[1-9][A-Z\d]{3}", re.I | re.ASCII)


def is_accession(text: str) -> bool:
    return bool(_ACCESSION.fullmatch(text))


def is_pdb_id(text: str) -> bool:
    return bool(_PDB_ID.fullmatch(text))


@dataclass(frozen=True)
class Databases:
    uniprot: str = "https://rest.uniprot.org"
    alphafold: str = "https://alphafold.ebi.ac.uk"
    rcsb: str = "https://files.rcsb.org"
    seconds: float = 20
    max_megabytes: float = PAGE_MEGABYTES

    def uniprot_fasta(self, accession: str) -> str:
        fasta = _get(self, f"{self.uniprot}/uniprotkb/{accession.upper()}.fasta", "UniProt", accession)
        if not fasta.startswith(">"):
            raise InputError(f"UniProt has no sequence for {accession}; the entry may have been withdrawn.")
        return fasta

    def alphafold_model(self, accession: str) -> str:
        """The API names the current file, since old versions get withdrawn. It lists isoforms too."""
        source, accession = "AlphaFold DB", accession.upper()
        reply = _get(self, f"{self.alphafold}/api/prediction/{accession}", source, accession)
        try:
            address = next(
                model["cifUrl"] for model in json.loads(reply) if model["uniprotAccession"] == accession
            )
        except (ValueError, TypeError, KeyError, StopIteration) as error:
            raise InputError(f"{source} lists no model for {accession}.") from error
        if not str(address).startswith(f"{self.alphafold}/"):
            raise InputError(f"{source} points to a file on another server, which Locus does not fetch.")
        return _get(self, address, source, accession)

    def pdb_entry(self, pdb_id: str) -> str:
        return _get(self, f"{self.rcsb}/download/{pdb_id.upper()}.cif", "RCSB", pdb_id)


# Remembered, so that changing chain or aggregator fetches nothing.
@lru_cache(maxsize=4)
def _get(limits: Databases, address: str, source: str, identifier: str) -> str:
    deadline = time.monotonic() + limits.seconds
    body = bytearray()

    def stay_on_server(request: httpx.Request) -> None:
        if request.url.netloc != httpx.URL(address).netloc:
            raise InputError(f"{source} redirects to another server, which Locus does not follow.")

    # UniProt redirects a merged accession to its successor.
    client = httpx.Client(
        timeout=limits.seconds, follow_redirects=True, event_hooks={"request": [stay_on_server]}
    )
    try:
        with client, client.stream("GET", address) as response:
            if response.status_code in (400, 404):
                raise InputError(f"{source} has no entry {identifier}.")
            if not response.is_success:
                raise InputError(f"{source} answered with error {response.status_code}. Try again later.")
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > limits.max_megabytes * MEGABYTE:
                    raise InputError(f"{source}'s file for {identifier} is over {limits.max_megabytes:g} MB.")
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("The reply trickled in too slowly.")
    except httpx.TimeoutException as error:
        raise InputError(f"{source} did not answer within {limits.seconds:g} seconds.") from error
    except httpx.HTTPError as error:
        raise InputError(f"{source} can't be reached. Paste the sequence or add the file instead.") from error
    return decode(bytes(body), f"{source}'s reply")
