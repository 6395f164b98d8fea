"""From whatever a user brings to proteins."""

from collections.abc import Sequence
from pathlib import Path

from models.errors import InputError, Reading
from models.files import read_text
from models.protein.alignment import chain_proteins
from models.protein.databases import Databases, is_accession, is_pdb_id
from models.protein.records import Protein
from models.protein.sequences import read_sequences
from models.protein.structures import is_structure, read_chains

MAX_UPLOAD_MEGABYTES = 50
MAX_PASTED_CHARACTERS = 500_000
MAX_PAGE_PROTEINS = 25

_STRUCTURE_SUFFIXES = (".pdb", ".ent", ".cif", ".mmcif")
_BINARY_FORMATS = {".bcif": "BinaryCIF", ".mmtf": "MMTF"}


def read_file(
    path: Path, given: Sequence[Protein] = (), chain: str | None = None, on_page: bool = False
) -> Reading[Protein]:
    """FASTA, PDB or mmCIF, plain or gzipped. `given` are full sequences for a structure's chains."""
    plain = path.with_suffix("") if path.suffix.lower() == ".gz" else path
    if binary := _BINARY_FORMATS.get(plain.suffix.lower()):
        raise InputError(f"{path.name} is {binary}, a format that Locus doesn't read. Use PDB or mmCIF.")
    text = read_text(path, MAX_UPLOAD_MEGABYTES) if on_page else read_text(path)
    try:
        if plain.suffix.lower() in _STRUCTURE_SUFFIXES or is_structure(text):
            return read_structure(text, plain.stem, given, chain)
        if given:
            raise InputError(
                "This file holds sequences, and another was given beside it. Give one or the other."
            )
        return read_sequences(text, plain.stem, MAX_PAGE_PROTEINS if on_page else None)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from error


def read_structure(
    text: str, stem: str, given: Sequence[Protein] = (), chain: str | None = None
) -> Reading[Protein]:
    chains = read_chains(text)
    if chain is not None:
        names = [found.name for found in chains]
        # Large entries have both a chain A and a chain a.
        wanted = chain if chain in names else chain.swapcase()
        if wanted not in names:
            raise InputError(f"There is no protein chain {chain}. Choose from {', '.join(names)}.")
        chains = [chains[names.index(wanted)]]
    return chain_proteins(stem, chains, given)


def read_request(text: str, upload: Path | None, identifier: str, databases: Databases) -> Reading[Protein]:
    """The page's three fields, in any combination that has one meaning. At least one record comes back."""
    text, identifier = text.strip(), identifier.strip()
    if not identifier and (is_accession(text) or is_pdb_id(text)):
        text, identifier = "", text
    if identifier and not (is_accession(identifier) or is_pdb_id(identifier)):
        raise InputError(
            f"{identifier[:30]!r} is not a UniProt accession (like P60568) or a PDB id (like 4HHB)."
        )
    if upload and identifier and (text or is_pdb_id(identifier)):
        raise InputError("There is both a file and an identifier to fetch. Clear one of them.")
    if not (text or upload or identifier):
        raise InputError("Paste a sequence, add a file or type an identifier first.")

    pasted = read_pasted(text) if text else Reading()
    if not (upload or identifier):
        return _usable(pasted)
    if pasted.refusals:
        raise InputError(" ".join(pasted.refusals))
    given = pasted.records
    if is_pdb_id(identifier):
        return _usable(read_structure(databases.pdb_entry(identifier), identifier.upper(), given))
    given = given or (
        _usable(read_sequences(databases.uniprot_fasta(identifier))).records if identifier else []
    )
    if upload:
        return _usable(read_file(upload, given, on_page=True))
    try:
        return _usable(read_structure(databases.alphafold_model(identifier), identifier.upper(), given))
    except InputError as error:
        if text:
            raise
        notices = (*given[0].notices, f"Predicted from the UniProt sequence, with no structure. {error}")
        return Reading([Protein(identifier.upper(), given[0].sequence, notices)])


def read_pasted(text: str) -> Reading[Protein]:
    if len(text) > MAX_PASTED_CHARACTERS:
        raise InputError(f"The text is over the limit of {MAX_PASTED_CHARACTERS:,} characters.")
    if is_structure(text):
        raise InputError("This is a structure, not a sequence. Add it as a file.")
    return read_sequences(text, limit=MAX_PAGE_PROTEINS)


def _usable(reading: Reading[Protein]) -> Reading[Protein]:
    if not reading.records:
        raise InputError(" ".join(reading.refusals[:MAX_PAGE_PROTEINS]))
    return reading
