"""New genotypes match by their alleles: on either strand, and in any order of records."""

import numpy as np
import pandas as pd
import pytest
from cohorts import study

import panelist

COMPLEMENT = str.maketrans("ACGT", "TGCA")
# Each variant's alleles, and the second one's frequency in controls and in cases.
VARIANTS = {
    "rs1": ("AG", 0.2, 0.6),
    "rs2": ("CT", 0.6, 0.2),
    "rare": ("AT", 0.05, 0.35),
    "even": ("CG", 0.3, 0.7),
}


def genotypes(seed, samples=200):
    rng, y = np.random.default_rng(seed), np.arange(samples) % 2
    frame = pd.DataFrame({"sample": [f"s{seed}-{row}" for row in range(samples)]})
    frame["status"] = np.where(y, "case", "control")
    for name, ((first, second), *frequencies) in VARIANTS.items():
        calls = np.array([first * 2, first + second, second * 2])
        frame[name] = calls[rng.binomial(2, np.array(frequencies)[y])]
    return frame


def turned(frame, names):
    return frame.assign(**{name: frame[name].str.translate(COMPLEMENT) for name in names})


@pytest.fixture(scope="module")
def result():
    return study(genotypes(0), size=4)


def test_the_studys_own_strand_raises_no_doubt(result):
    new = genotypes(1)
    for rows in (new, new[::2], new[1::2], new[:1]):
        prediction = result.predict(rows)
        assert set(prediction.table["flag"]) == {""}
        assert not any("strand" in note for note in prediction.notes)


@pytest.mark.parametrize("names", [["rs1"], ["rs1", "rs2"], ["rare"], list(VARIANTS)])
def test_the_other_strand_gives_the_same_scores(result, names):
    new = genotypes(1)
    prediction = result.predict(turned(new, names))
    if names != ["rs1", "rs2"]:
        assert prediction.table["score"].equals(result.predict(new).table["score"])
    else:
        differs = prediction.table["score"] != result.predict(new).table["score"]
        assert prediction.table["flag"][differs].str.contains("strand uncertain for.*even").all()
    assert any("other DNA strand" in note for note in prediction.notes)


def test_a_strand_that_frequency_cannot_settle_is_flagged(result):
    new = turned(genotypes(1), VARIANTS)
    flags = result.predict(new).table["flag"]
    assert set(flags[new["even"] != "GC"]) == {"DNA strand uncertain for 'even'"}
    assert set(flags[new["even"] == "GC"]) == {""}


def test_one_sample_on_the_other_strand_scores_the_same(result):
    new = genotypes(1)[:8]
    alone = [result.predict(turned(new[row : row + 1], VARIANTS)) for row in range(8)]
    assert [each.table["score"][0] for each in alone] == result.predict(new).table["score"].tolist()


def test_another_variants_alleles_are_refused(result):
    new = genotypes(1).replace({"rs1": {"AA": "II", "AG": "ID", "GG": "DD"}})
    with pytest.raises(panelist.InputError, match=r"'rs1'.*never saw"):
        result.predict(new)


def test_records_at_one_position_match_by_their_alleles(tmp_path):
    people, codes = genotypes(0), {"AA": "0/0", "AG": "0/1", "GG": "1/1"}
    calls = people["rs1"].map(codes).tolist()
    records = {"G": calls, "C": np.random.default_rng(0).permutation(calls).tolist()}

    def vcf(order):
        header = ["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT"]
        lines = [["##fileformat=VCFv4.2"], [*header, *people["sample"]]]
        lines += [["1", "100", ".", "A", alt, ".", ".", ".", "GT", *records[alt]] for alt in order]
        (path := tmp_path / f"{order}.vcf").write_text("\n".join(map("\t".join, lines)) + "\n")
        return path

    for trained_on in ("GC", "CG"):
        result = study(vcf(trained_on), samples=people[["sample", "status"]], size=1)
        first, *others = (result.predict(vcf(order)).table for order in ("GC", "CG", "G"))
        assert first["score"].groupby(people["rs1"]).nunique().eq(1).all()
        assert all(first.equals(other) for other in others)
        with pytest.raises(panelist.InputError):
            result.predict(vcf("C"))
