"""What the words of a column's name suggest. That is a guess, unless a standard fixes the name."""

import re
from functools import lru_cache

_WORD = re.compile(r"[A-Z]{2,}(?![a-z])|[^\W\d_][^\W\d_A-Z]*|\d+")


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_LABELS = _set("id ids identifier no nr num number code name barcode bar label key")
_BATCH = _set(
    "site centre center country batch plate lineage hospital cohort clinic slide chip beadchip "
    "flowcell lane operator technician instrument machine scanner sequencer platform kit lot "
    "institution institute facility laboratory biobank city sentrix shipment plex "
    "zentrum klinik centro lote"
)
# These mean a batch only as the main word: 'Lab' and 'seq_run', but not 'lab_glucose'.
_BATCH_ALONE = _set(
    "lab run study array source location device dataset experiment trial wave freezer box gel "
    "pool charge cage litter tss"
)
# Of both, those where people were recruited, as against how their samples were processed.
_COHORT = _set(
    "site centre center country hospital cohort clinic institution institute facility biobank "
    "city zentrum klinik centro study dataset trial tss"
)
_OF_THE_BODY = _set(
    "tumor tumour cancer primary body biopsy anatomic anatomical lesion metastasis metastatic "
    "infection disease tissue injection origin birth"
)
_ORDER = _set("order injection inj sequence seq position acquisition run")
_HANDLING = _set(
    "rin rqn pmi postmortem ischemia ischaemia ischemic ischaemic storage stored thaw thaws "
    "hemolysis haemolysis"
)
_QUANTITY = _set(
    "days weeks months years hours count counts visits admissions stay score level size volume "
    "length duration distance dose pressure bp sbp dbp rate birth"
)
_TRAIT = _set(
    "sex gender male female age bmi weight height smoke smoker smoking alcohol stage grade tnm "
    "histology histological subtype ethnicity race ancestry diabetes hypertension obesity apoe "
    "genotype mutation mutated er pr her2 her menopause menopausal ecog nyha education parity "
    "strain"
)
_GLUED = re.compile(
    "(study|collection|sample|source|seq|sequencing|run|assay|test|processing|extraction|scan)?"
    f"({'|'.join(sorted(_BATCH | _BATCH_ALONE | _ORDER))})({'|'.join(sorted(_LABELS))}|date|order)?"
)

_ENDPOINT = _set("os pfs dfs dss rfs dmfs drfs bcss")
_ENDPOINT_OR_MARKER = _set("efs mfs ffs css ttp ttr pfi dfi tte fu")
_STATE = _set("status stat ind indicator flag e t")
_SURVIVAL = _set("nadir survival surv survtime followup futime lastfu ostime")
_TIME = _set("time times day days week weeks month months mo mos mths year years yr yrs duration")
_EVENT = _set(
    "event events death dead died deceased vital mortality alive living censor censored censoring "
    "cens relapse relapsed recurrence recurred progression progressed metastasis survived fustat"
)
_OF_TCGA = re.compile(
    "days to (death|last (follow ?up|contact|known alive))|vital status|fu(time|stat)"
)
_FOLLOW_UP = re.compile(r"\b(follow up|last (contact|seen|known))\b")
_TIME_TO = re.compile(rf"\b({'|'.join(_TIME)}) (to|until|till)\b(?! (peak|birth))")

# A name without any of these letters needs no closer look, which spares most of a wide table's.
MAY_TELL = re.compile(
    "|".join(sorted(_ENDPOINT | _ENDPOINT_OR_MARKER | _SURVIVAL | _TIME | _HANDLING))
    + "|dat|dob|follow|last|vital|fustat"
)


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    """The words and numbers of a name such as 'PlateBarcode', 'batch_2' or 'STUDYSITE'."""
    found: list[str] = []
    for word in map(str.lower, _WORD.findall(name)):
        glued = _GLUED.fullmatch(word)
        found += filter(None, glued.groups()) if glued else [word]
    return tuple(found)


def _main_word(name: str) -> str:
    own = words(name)
    own = own[: own.index("of")] if "of" in own else own
    return next((word for word in reversed(own) if word.isalpha() and word not in _LABELS), "")


def is_batch(name: str) -> bool:
    return _main_word(name) in _BATCH | _BATCH_ALONE or name == "redcap_data_access_group"


def is_cohort(name: str) -> bool:
    is_place = _main_word(name) in _COHORT and not _OF_THE_BODY & set(words(name))
    return is_place or name == "redcap_data_access_group"


def is_plate(name: str) -> bool:
    """Whether this names a step of the processing, which no new patient comes from."""
    elsewhere = _set("lab laboratory platform source location")
    return is_batch(name) and _main_word(name) not in _COHORT | elsewhere


def mentions_batch(name: str) -> bool:
    return bool(_BATCH & set(words(name))) and not _QUANTITY & set(words(name))


def is_order(name: str) -> bool:
    return _main_word(name) in _ORDER and not _QUANTITY & set(words(name))


def is_trait(name: str) -> bool:
    """Whether this is a person's own attribute, which rightly moves many markers."""
    return bool(_TRAIT & set(words(name)))


def is_handling(name: str) -> bool:
    # RIN2 is a gene.
    return bool(_HANDLING & set(words(name))) and not any(map(str.isdecimal, words(name)))


def is_endpoint(name: str) -> bool:
    """Whether this is a standard's own name for a follow-up, as 'OS_MONTHS' is."""
    own = set(words(name))
    # OS9, EFS and TTR_prealbumin are markers.
    abbreviated = own & _ENDPOINT or (own & _ENDPOINT_OR_MARKER and len(own) > 1)
    if abbreviated and own <= _ENDPOINT | _ENDPOINT_OR_MARKER | _TIME | _EVENT | _STATE | {"in"}:
        return True
    return bool(_OF_TCGA.fullmatch(" ".join(words(name))))


def is_survival(name: str) -> bool:
    """Whether the name may belong to a follow-up."""
    own, phrase = set(words(name)), " ".join(words(name))
    timed = own & _TIME and (own & (_EVENT | _ENDPOINT) or _TIME_TO.search(phrase))
    return bool(timed or own & _SURVIVAL or _FOLLOW_UP.search(phrase) or is_endpoint(name))


def stem(name: str) -> set[str]:
    """What an endpoint's time and its flag have in common."""
    return set(words(name)) - _TIME - _STATE - {"event", "in", "to"}


def is_time(name: str) -> bool:
    return bool(_TIME & set(words(name)))


def is_bare_time(name: str) -> bool:
    return is_time(name) and set(words(name)) <= _TIME | {"in", "obs", "observed", "total"}


def is_event(text: str) -> bool:
    """Whether a name or a label speaks of an event, such as a death or a relapse."""
    own = set(words(text))
    return bool(own & _EVENT) or (is_survival(text) and not is_time(text))


def share_a_word(name: str, other: str) -> bool:
    telling = {word for word in words(name) if word.isalpha() and len(word) > 1} - _LABELS - _TIME
    return bool(telling & set(words(other)))
