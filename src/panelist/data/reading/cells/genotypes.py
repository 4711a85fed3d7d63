"""Genotypes in one spelling: the alleles in order, joined by a slash."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

OTHER = "other"  # the allele that a file of allele counts does not name

_NO_CALLS = {"NN", "XX", "UND", "UNDETERMINED", "NOCALL", "NO CALL", "NC", "--", "-", "0", "00"}
_NO_CALLS |= {"N/N", "X/X", "./.", ".|.", "??", "?/?", "0 0"}
_FAMILIES = ("[ACGT]", "[AB]", "[ID]", "[45]G", "[Eε][234]", r"[+-]\d+")
_JOINED = re.compile(
    "|".join(f"({allele})[ ,;:_]*({allele})" for allele in _FAMILIES), re.IGNORECASE
)
_SEPARATED = re.compile(r"([^/|\s]+) ?[/|] ?([^/|\s]+)")
_KNOWN_ALLELE = re.compile(
    "|".join([*_FAMILIES, "[ACGT]+|[012*+-]|INS|DEL|<.+>", OTHER]), re.IGNORECASE
)
_MENDELIAN = re.compile(r"([a-z])\1", re.IGNORECASE)
_COMPLEMENT = {"A": "T", "C": "G", "G": "C", "T": "A"}


def spelled(alleles: Iterable[str]) -> str:
    cased = (allele if allele == OTHER else allele.upper() for allele in alleles)
    return "/".join(sorted(cased))


def is_no_call(text: str) -> bool:
    return text.upper() in _NO_CALLS


def genotype(text: str) -> str | None:
    """The one spelling of a text that can be read as two alleles."""
    if pair := _SEPARATED.fullmatch(text) or _JOINED.fullmatch(text):
        return spelled(allele.replace("ε", "E") for allele in pair.groups() if allele)
    return None


@lru_cache(maxsize=4096)
def as_genotypes(texts: tuple[str, ...]) -> tuple[str | None, ...]:
    """A column's distinct texts as genotypes: empty for a failed call, None for any other text."""
    if _case_tells_alleles(texts):
        return tuple("/".join(sorted(text)) for text in texts)
    calls = ["" if is_no_call(text) else genotype(text) for text in texts]
    pairs = [call.split("/") for call in calls if call]
    # Without a homozygote, only familiar alleles tell genotypes from the likes of 120/80.
    homozygous = any(first == second for first, second in pairs)
    if homozygous and len({allele for pair in pairs for allele in pair}) <= 2 + len(pairs) // 2:
        return tuple(calls)
    return tuple(
        None if call and not all(map(_KNOWN_ALLELE.fullmatch, call.split("/"))) else call
        for call in calls
    )


def _case_tells_alleles(texts: Sequence[str]) -> bool:
    """Whether these are the textbook's AA, Aa and aa."""
    return (
        len({text.lower() for text in texts}) == 1
        and all(map(_MENDELIAN.fullmatch, texts))
        and any(text[0] != text[1] for text in texts)
    )


def in_alleles_of(levels: Sequence[str], calls: Sequence[str]) -> list[str]:
    """The calls with alleles named as in `levels`, where either side leaves one allele unnamed."""
    known, given = alleles_of(levels), alleles_of(calls)
    renamed = {}
    if len(named := (known | given) - {OTHER}) == 2:
        if OTHER in given and len(unnamed := named - given) == 1:
            renamed[OTHER] = unnamed.pop()
        if OTHER in known and len(unnamed := named - known) == 1:
            renamed[unnamed.pop()] = OTHER
    return [
        "/".join(sorted(renamed.get(allele, allele) for allele in call.split("/")))
        for call in calls
    ]


def alleles_of(calls: Iterable[str]) -> set[str]:
    return {allele for call in calls for allele in call.split("/")}


def on_other_strand(call: str) -> str:
    """A call of single bases as the other strand has it; any other call as it is."""
    alleles = call.split("/")
    if not set(alleles) <= {*_COMPLEMENT, OTHER}:
        return call
    return spelled(_COMPLEMENT.get(allele, allele) for allele in alleles)
