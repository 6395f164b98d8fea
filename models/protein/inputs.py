"""From whatever a user brings to proteins."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

from models.errors import InputError, Reading, collect
from models.files import inner_name, join_lines, naming, read_lines
from models.limits import MEGABYTE, PAGE_MEGABYTES, PAGE_PROTEINS, at_most, check_lines
from models.protein.alignment import chain_proteins
from models.protein.databases import Databases, is_accession, is_pdb_id
from models.protein.records import Protein
from models.protein.sequences import read_sequences, stream_sequences
from models.protein.structures import is_structure, read_chains

_STRUCTURE_SUFFIXES = (".pdb", ".ent", ".cif", ".mmcif")
_BINARY_FORMATS = {".bcif": "BinaryCIF", ".mmtf": "MMTF"}
# Enough to get past the remarks of a PDB file.
_TELLING_LINES = 5000


def read_file(
    path: Path, given: Sequence[Protein] = (), chain: str | None = None, on_page: bool = False
) -> Reading[Protein]:
    return collect(stream_file(path, given, chain, on_page))


def stream_file(
    path: Path, given: Sequence[Protein] = (), chain: str | None = None, on_page: bool = False
) -> Iterator[Protein | InputError]:
    """FASTA, PDB or mmCIF, plain or gzipped. `given` are full sequences for a structure's chains."""
    name, limit = inner_name(path), PAGE_PROTEINS if on_page else None
    if binary := _BINARY_FORMATS.get(name.suffix.lower()):
        raise InputError(f"{path.name} is {binary}, a format that Locus doesn't read. Use PDB or mmCIF.")
    with naming(path):
        lines = read_lines(path, PAGE_MEGABYTES if on_page else None)
        top = []
        for line in itertools.islice(lines, _TELLING_LINES):
            top.append(line)
            if line.startswith(">"):
                break
        if name.suffix.lower() in _STRUCTURE_SUFFIXES or is_structure("".join(line[:100] for line in top)):
            # Stray bytes can only be in remarks and names, which are not used.
            text = join_lines(itertools.chain(top, lines)).encode(errors="replace").decode()
            reading = read_structure(text, name.stem, given, chain, limit)
            yield from map(InputError, reading.refusals)
            yield from reading.records
        elif given:
            raise InputError(
                "This file holds sequences, and another was given beside it. Give one or the other."
            )
        else:
            yield from stream_sequences(itertools.chain(top, lines), name.stem, limit)


def read_structure(
    text: str,
    stem: str,
    given: Sequence[Protein] = (),
    chain: str | None = None,
    limit: int | None = PAGE_PROTEINS,
) -> Reading[Protein]:
    chains = list(at_most(read_chains(text), limit, "protein chains"))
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
        return pasted.usable()
    if pasted.refusals:
        raise InputError(" ".join(pasted.refusals))
    given = pasted.records
    if is_pdb_id(identifier):
        return read_structure(databases.pdb_entry(identifier), identifier.upper(), given).usable()
    given = given or (
        read_sequences(databases.uniprot_fasta(identifier)).usable().records if identifier else []
    )
    if upload:
        return read_file(upload, given, on_page=True).usable()
    try:
        return read_structure(databases.alphafold_model(identifier), identifier.upper(), given).usable()
    except InputError as error:
        if text:
            raise
        notices = (*given[0].notices, f"Predicted from the UniProt sequence, with no structure. {error}")
        return Reading([Protein(identifier.upper(), given[0].sequence, notices)])


def read_pasted(text: str, limit: int = PAGE_PROTEINS) -> Reading[Protein]:
    if len(text) > PAGE_MEGABYTES * MEGABYTE:
        raise InputError(f"The text is over the limit of {PAGE_MEGABYTES} MB.")
    check_lines(max(text.count("\n"), text.count("\r")))
    if is_structure(text[: 100 * _TELLING_LINES]):
        raise InputError("This is a structure, not a sequence. Add it as a file.")
    return read_sequences(text, limit=limit)
