"""The exports that are recognised. The first description that fits a file counts."""

from panelist.data.reading.formats.exports.description import HEADING, Export, Section, Shape

_MARKED = r"\+|true"
_DECOY = r"(rev|con|contam|cont|decoy|crap)[_-].*"
_TAXONOMY = ("{taxonomy}", "{Taxon}", "{Consensus ?Lineage}")
_OLINK_CONTROLS = (
    r"(inc|det|ext|amp) ctrl.*|(incubation|detection|extension|amplification) control.*"
)
_OLINK_SAMPLES = r"control sample.*|(neg|negative|plate) (ctrl|control).*"
_CT = r"C[tтq]|Crt|Cp"
_CBIO_TYPES = r"#(STRING|NUMBER)\t(STRING|NUMBER|BOOLEAN)"
_ONE_SAMPLE = "holds one sample. Put all samples in one table first, as {} does."
_SILAC = {
    f"{kind}Ratio {pair}": rf"Ratio {pair.replace('/', '.')} {word}(?!.*__\d$)(.+)"
    for pair in ("H/L", "H/M", "M/L")
    for kind, word in (
        ("normalised ", "normalized "),
        ("", "(?!normalized|variability|count|iso.count|type|shift|locali|nmods|unmod|signif)"),
    )
}
_DISCOVERER = r"\W*[\W_](F\d+(?:[\W_]+1[123]\d[NC]?D?(?![^\W_]))?)(?:[\W_].*)?"  # file and channel
_METABOLON = r"(?=.*SUPER.PATHWAY\t)(?=.*\t[^\t]+ HMDB)(.*\t)?(BIO)?CHEMICAL"
_HUMANN = r"(# ?|X\.\.)(Pathway|Gene Family|Reaction).*"

_PROTEOMICS = (
    Export(
        "MaxQuant",
        assay="intensity",
        columns=("(Majority )?protein IDs|Leading razor protein|Leading proteins",),
        quantities={
            **_SILAC,
            "LFQ intensities": "LFQ intensity (.+)",
            "corrected reporter intensities": r"Reporter intensity corrected (\d+ .+)",
            "the corrected reporter intensities": r"Reporter intensity corrected (\d+)",
            "reporter intensities": r"Reporter intensity (\d+.*)",
            "raw intensities": r"Intensity (?![LMH]$|.*__\d$)(.+)",
            "iBAQ values": "iBAQ (?!peptides)(.+)",
        },
        assays=dict.fromkeys(_SILAC, "plain"),
        names=("Sequence", "Protein IDs", "Majority protein IDs", "Proteins", "id"),
        labels=("{Gene names}", "{Protein names}"),
        no_markers={
            "Reverse|Decoy|(Potential )?contaminant|Only identified by site": _MARKED,
            "(Majority )?protein IDs|Leading razor protein|Leading proteins": _DECOY,
        },
    ),
    Export(
        "Proteome Discoverer",
        assay="intensity",
        columns=("Accession|Master Protein Accessions",),
        quantities={
            "normalised abundances": rf"Abundances?[\W_]+Normali[sz]ed{_DISCOVERER}",
            "abundances": f"Abundances?{_DISCOVERER}",
            "scaled abundances": rf"Abundances?[\W_]+Scaled{_DISCOVERER}",
        },
        names=("Accession", "(Annotated )?Sequence", "Modifications", "Master Protein Accessions"),
        labels=("{Gene Symbol}", "{Description}"),
        no_markers={"Contaminant": _MARKED, "Accession": _DECOY},
    ),
    Export(
        "DIA-NN report",
        Shape.LONG,
        "intensity",
        columns=("Run|File Name", "Protein Group", "PG (MaxLFQ|Normalised|Quantity)"),
        quantities={name: name for name in ("PG.MaxLFQ", "PG.Normalised", "PG.Quantity")},
        names=("Protein Group",),
        labels=("{Genes}",),
        ids=("Run", "File Name"),
        no_markers={"Protein Group": _DECOY, "Decoy": "1"},
        q_values="Q Value|(Global|Lib) PG Q Value",
    ),
    Export(
        "FragPipe",
        assay="intensity",
        columns=("Protein ID", "Entry Name"),
        quantities={
            "MaxLFQ intensities": "(.+) MaxLFQ Intensity",
            "razor intensities": "(.+) Razor Intensity",
            "intensities": "(?!.*(?:Unique|Total) Intensity)(.+) Intensity",
            "total intensities": "(.+) Total Intensity",
        },
        names=("Modified Sequence", "Peptide Sequence", "Protein ID", "Protein"),
        labels=("{Gene( Names)?}", "{Entry Name}"),
        no_markers={"Protein": _DECOY},
    ),
    Export(
        "FragPipe TMT",
        assay="plain",
        columns=("Index", "NumberPSM", "ReferenceIntensity"),
        describing="NumberPSM|Gene|Protein.*|MaxPepProb|ReferenceIntensity",
        names=("Index",),
        labels=("{Gene}",),
        no_markers={"Index|Protein": _DECOY},
    ),
    Export(
        "DIA-NN",
        assay="intensity",
        columns=("Protein Group|N Proteotypic Sequences", "Genes|Protein (Ids|Names)"),
        describing="Protein (Group|Ids|Names)|Genes|First Protein Description|Proteotypic"
        "|N (Proteotypic )?Sequences|(Stripped|Modified) Sequence|Precursor (Charge|Id)",
        names=("Precursor Id", "Protein Group", "Genes"),
        labels=("{Genes}", "{Protein Names}"),
        no_markers={"Protein Group": _DECOY},
    ),
    Export(
        "Spectronaut report",
        Shape.LONG,
        "intensity",
        columns=("R (FileName|Label)", "PG Protein(Groups|Accessions)", "PG (MS2)?Quantity"),
        quantities={name: name for name in ("PG.Quantity", "PG.MS2Quantity")},
        names=("PG ProteinGroups", "PG ProteinAccessions"),
        labels=("{PG Genes}", "{PG ProteinNames}"),
        ids=("R FileName", "R Label"),
        no_markers={"EG IsDecoy": _MARKED, "PG Protein(Groups|Accessions)": _DECOY},
        q_values="PG Qvalue",
    ),
    Export(
        "Spectronaut",
        assay="intensity",
        columns=("PG Protein(Groups|Accessions)",),
        quantities={
            name: rf"(?:\[\d+\] |X\.\d+\.\.)?(.+) {name}(?: \(Settings\))?"
            for name in ("PG.Quantity", "PG.MS2Quantity", "PEP.Quantity", "EG.TotalQuantity")
        },
        names=("PG ProteinGroups", "PG ProteinAccessions", "EG PrecursorId", "PEP .*Sequence"),
        labels=("{PG Genes}", "{PG ProteinNames}"),
        no_markers={"PG Protein(Groups|Accessions)": _DECOY},
    ),
)

_TARGETED = (
    Export(
        "Olink long",
        Shape.LONG,
        "plain",
        columns=("Sample ?(ID|Name)?", "Assay|OlinkID", "NPX|Quantified ?value"),
        quantities={"NPX": "NPX", "quantified values": "Quantified ?value"},
        names=("Assay", "OlinkID", "Panel"),
        labels=("{Assay}",),
        ids=("Sample ?(ID|Name)?",),
        no_markers={"Assay ?Type": ".*ctrl.*", "Assay": _OLINK_CONTROLS},
        no_samples={"Sample ?Type": "(.+ )?control", "Sample ?ID": _OLINK_SAMPLES},
    ),
    Export(
        "Olink wide",
        Shape.SAMPLES_IN_ROWS,
        "plain",
        Section(r"Olink ?ID\t+OID\d", header=r"Assay\t"),
        describing="Plate ID|QC .*",
        margin=r"Uniprot ?(ID)?|Olink ?ID|Unit|Panel.*|(Max |Plate |Max|Plate)?LOD.*|[LU]LOQ|LQL"
        r"|Lowest quantifiable.*|Missing Data.*|Normali[sz]ation|Assay warning",
        names=(HEADING, "Olink ?ID"),
        labels=("{column name}",),
        ids=("Assay",),
        no_markers={HEADING: _OLINK_CONTROLS},
        no_samples={"Assay": _OLINK_SAMPLES},
    ),
    Export(
        "SomaScan ADAT",
        Shape.SAMPLES_IN_ROWS,
        "intensity",
        Section(r"\^HEADER", [r"\^TABLE_BEGIN"], r"[^\t]", r"\t+SeqId\t", keeps_above=True),
        corner="SeqId",
        names=("SeqId",),
        labels=("{EntrezGeneSymbol}", "{Target}"),
        ids=("SampleId",),
        no_markers={
            "Type": "Hybridization.*|Non.(Biotin|Cleavable|Human)|Spuriomer|Deprecated",
            "Target": "Fc_MOUSE|No Protein",
        },
        no_samples={"SampleType": "Calibrator|QC|Buffer|Blank"},
    ),
    Export(
        "Luminex xPONENT",
        Shape.SAMPLES_IN_ROWS,
        "plain",
        Section(
            r"Program\t+(xPONENT|Luminex)|DataType:",
            [rf"DataType:\t{kind}\t*$" for kind in ("Median", "Net MFI", "Result", "Mean")],
            header=r"(Location|Sample)\t",
            end="DataType:|-- CRC",
        ),
        describing="Location|Total Events|Notes",
        ids=("Sample",),
        no_samples={"Sample": r"(Standard|Background|Blank) ?\d*"},
    ),
    Export(
        "Luminex Bio-Plex",
        Shape.SAMPLES_IN_ROWS,
        "plain",
        Section(
            r"\t\t+[^\t]+ \(\d+\)(\t|$)",
            header=r"Type\tWell\t",
            headings=r"\t\t+\S",
            end=r"\t\t+[^\t]+ \(\d+\)|Type\t|\*",
        ),
        describing="Type|Well|Outlier|Description|Dilution",
        ids=("Description", "Type"),
        no_samples={"Type": r"B|e?[SC]\d+"},
    ),
    Export(
        "qPCR",
        Shape.LONG,
        "plain",
        Section(
            r"[*# ]*(Block Type|Instrument Type|Experiment File Name)\b|Well\t.*\tTarget Name",
            header=rf"\t?Well\t.*\t({_CT})(\t|$)",
            end=r"\[|Analysis Type|Endogenous Control|RQ Min|Reference Sample",
        ),
        columns=(
            "Sample( ?(Name|ID))?",
            "(Target|Detector|Assay|Gene)( ?Name)?",
            f"({_CT})( Mean)?",
        ),
        quantities={"Ct values": _CT, "mean Ct values": f"({_CT}) Mean"},
        names=("(Target|Detector|Assay|Gene)( ?Name)?",),
        ids=("Sample( ?(Name|ID))?",),
        no_markers={"Task": "(Blocked)?IPC"},
        no_samples={
            "Task|Content": r"NTC.*|NRT.*|Standard|Std.*|(Pos|Neg)\w* (Ctrl|Control).*",
            "Sample( ?Name)?": "NTC",
            "Omit": _MARKED,
        },
        is_cycles=True,
    ),
    Export(
        "NanoString",
        assay="counts",
        section=Section(
            r"Code ?Class\tName\tAccession\t*$", header=r"Code ?Class\t", headings=r"File ?name\t"
        ),
        columns=("Code ?Class|Class Name", "(Probe |Gene )?Name"),
        describing="Code ?Class|Class Name|Accession.*|Annotation|NS Probe ID|Analyte Type|%.*"
        "|.* Flag|(Avg|Average|Min|Max) Count|Std ?Dev.*|Species Name|Target Sequence",
        names=("(Probe |Gene )?Name", "Accession.*"),
        no_markers={
            "Code ?Class|Class Name": "Positive.*|Negative|Ligation|SpikeIn|Binding|Purif.*"
        },
    ),
    Export(
        "NanoString RCC",
        section=Section("<Code_Summary>"),
        refusal=_ONE_SAMPLE.format("nSolver's export"),
    ),
)

_SEQUENCING = (
    Export(
        "featureCounts",
        assay="counts",
        columns=("Geneid", "Chr", "Start", "End", "Strand", "Length"),
        describing="Chr|Start|End|Strand|Length|gene (name|(bio)?type)",
        names=("Geneid", "Start"),
        labels=("{gene name}",),
        is_estimated=True,
    ),
    Export(
        "STAR",
        columns=("N_unmapped|unstranded", r"\d+|stranded_(first|second)"),
        holds="N_noFeature",
        refusal="holds one sample, counted in three ways. Put one of these columns of every sample "
        "in one table first.",
    ),
    Export("HTSeq", assay="counts", holds="__no_feature|__ambiguous|N_noFeature"),
    Export(
        "Salmon quant.sf, kallisto or RSEM",
        columns=("Eff(ective)? ?Length", "TPM", "NumReads|(est|expected) counts?"),
        refusal=_ONE_SAMPLE.format("`salmon quantmerge --column numreads` or tximport"),
    ),
    Export(
        "Salmon quantmerge",
        assay="counts",
        columns=("Name|target id",),
        holds=r"(ENS[A-Z]*[GT]\d{11}|[NX][MR]_\d+|TRINITY_|[A-Z]{2,}\d\w{4,}\.\d+(\||$)).*",
        is_estimated=True,
    ),
    Export(
        "Salmon",
        assay="counts",
        columns=("gene_id", "gene_name|tx"),
        describing="tx|gene_(id|name|(bio)?type)|chr|start|end|strand|length",
        names=("tx", "gene_id"),
        labels=("{gene_name}",),
        is_estimated=True,
    ),
    Export(
        "cBioPortal",
        columns=("Hugo_Symbol|Entrez_Gene_Id|Composite Element REF|ENTITY_STABLE_ID",),
        describing="Hugo_Symbol|Entrez_Gene_Id|Cytoband|Locus ID|NAME|DESCRIPTION",
        names=("ENTITY_STABLE_ID", "Composite Element REF", "Hugo_Symbol", "Entrez_Gene_Id"),
        labels=("{Hugo_Symbol}", "{NAME}"),
    ),
    Export(
        "cBioPortal clinical",
        Shape.TIDY,
        section=Section(_CBIO_TYPES, [_CBIO_TYPES], r"[^#\t]+\t"),
    ),
    Export(
        "Roary",
        assay="plain",
        columns=("Gene", "Non.unique Gene name", "Annotation"),
        describing="Non.unique Gene name|Annotation|No.? (isolates|sequences)|Avg sequences.*"
        "|(Genome|Accessory) Fragment|.*Order with(in)? Fragment|QC|.* group size nuc",
        names=("Gene",),
        labels=("{Non.unique Gene name}", "{Annotation}"),
        is_presence=True,
    ),
)

_MICROBIOME = (
    Export(
        "QIIME",
        assay="counts",
        columns=("#(OTU|Feature) ?ID",),
        describing="taxonomy|Taxon|Consensus ?Lineage|Confidence",
        labels=_TAXONOMY,
    ),
    Export(
        "QIIME taxa",
        Shape.SAMPLES_IN_ROWS,
        "counts",
        columns=("index", "[kd]__.+;.*"),
        quantities={"taxa": "((?:[kd]__|Unassigned).*)"},
        ids=("index",),
    ),
    Export(
        "Bracken",
        assay="counts",
        columns=("name", "taxonomy id", "taxonomy lvl"),
        quantities={"reads": "(.+) num", "shares": "(.+) frac"},
        assays={"shares": "shares"},
        names=("name", "taxonomy id"),
    ),
    Export(
        "Bracken",
        columns=("taxonomy lvl", "new est reads"),
        refusal=_ONE_SAMPLE.format("`combine_bracken_outputs.py`"),
    ),
    Export(
        "HUMAnN",
        assay="counts",
        columns=(_HUMANN,),
        names=(_HUMANN,),
        no_markers={
            _HUMANN: r"((READS_)?UNMAPPED|UNINTEGRATED|UNGROUPED|UniRef\d+_unknown)(\|.*)?"
        },
        parts=r".+\|.+",
        is_estimated=True,
    ),
    Export(
        "MetaPhlAn",
        assay="shares",
        holds=r"k__\w+\|p__.*",
        describing="(NCBI|clade) tax ?id",
        margin="#.*",
        no_markers={".*": "unclassified|unknown"},
    ),
    Export(
        "mothur",
        Shape.SAMPLES_IN_ROWS,
        "counts",
        columns=("label", "Group", "num(Otus|ASVs|Phylos)"),
        describing="label|num(Otus|ASVs|Phylos)",
        block="label",
        ids=("Group",),
    ),
)

# It has no fixed word to be known by, so `lefse.py` tells it by its first row.
LEFSE = Export("LEfSe", assay="shares", no_markers={".*": "unmapped|unclassified|unknown"})

_METABOLOMICS = (
    Export(
        "MZmine",
        assay="intensity",
        columns=("row ID|id", "row m.z|mz"),
        quantities={
            "peak areas": "(.+) Peak area",
            "areas": "datafile:(.+):area",
            "peak heights": "(.+) Peak height",
            "heights": "datafile:(.+):height",
        },
        names=("row ID", "id"),
        labels=(
            "{row identity.*}",
            "{.*:compound_name}",
            "m/z {row m.z|mz} at {row retention time|rt} min",
        ),
    ),
    Export(
        "Compound Discoverer",
        assay="intensity",
        columns=("Name", r"RT\W+min\W*"),
        quantities={
            "normalised areas": r"Norm\W+Area\W+(.+?)\W+F\d+\W?",
            "areas": r"Area\W+(.+?)\W+F\d+\W?",
        },
        names=("Name", "m.z|Calc.+MW|Molecular Weight", r"RT\W+min\W*"),
    ),
    Export(
        "Metabolon",
        assay="intensity",
        section=Section(_METABOLON, header=_METABOLON, keeps_above=True),
        corner="(PARENT )?SAMPLE (NAME|ID)|CLIENT (IDENTIFIER|SAMPLE ID)",
        names=("BIOCHEMICAL( NAME)?|CHEMICAL NAME", "COMP ID"),
        ids=("CLIENT (IDENTIFIER|SAMPLE ID)", "(PARENT )?SAMPLE NAME"),
        heading="Group",
    ),
    Export(
        "MS-DIAL",
        assay="intensity",
        section=Section(r"Alignment ID\t", header=r"Alignment ID\t", keeps_above=True),
        corner="Class|(MS.MS|EI) spectrum",
        names=("Alignment ID",),
        labels=("{Metabolite name}", "m/z {Average Mz|Quant mass} at {Average Rt.*} min"),
        no_samples={"Batch ID": "Average|Stdev", "File type": "NA|Blank|QC|Standard"},
    ),
    Export(
        "Biocrates",
        Shape.SAMPLES_IN_ROWS,
        "plain",
        columns=("Plate bar ?code", "Sample bar ?code"),
        corner="Class",
        describing="(Plate|Sample|Well|Run|Injection|Measurement|Org|Cell|Collection) .*|.* Status",
        ids=("Sample identification", "Sample bar ?code"),
        no_samples={"Sample type": "Zero.*|Blank|QC.*|Standard.*|Cal.*"},
    ),
    Export(
        "mwTab",
        section=Section(
            "#METABOLOMICS WORKBENCH",
            [r"(MS|NMR)_METABOLITE_DATA_START", "NMR_BINNED_DATA_START"],
            end=r"\w+_DATA_END",
            must_end=True,
            subjects=r"SUBJECT_SAMPLE_FACTORS *\t([^\t]*\w[^\t]*)\t([^\t]+)",
        ),
        margin="Factors|Subject",
        factors="Factors",
    ),
)

EXPORTS = (*_PROTEOMICS, *_TARGETED, *_SEQUENCING, *_MICROBIOME, *_METABOLOMICS, LEFSE)
