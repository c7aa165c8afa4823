"""BibTeX for the methods and the datasets of a run."""

from collections.abc import Sequence

from study.core.dataset import Dataset
from study.data.packaged.catalog import Entry, citations
from study.reporting.render.latex import escape

HOLM_BIBTEX = """@article{holm1979simple,
  author  = {Holm, Sture},
  title   = {A Simple Sequentially Rejective Multiple Test Procedure},
  journal = {Scandinavian Journal of Statistics},
  volume  = {6},
  number  = {2},
  pages   = {65--70},
  year    = {1979}
}"""


TABARENA_BIBTEX = """@inproceedings{erickson2025tabarena,
  author    = {Erickson, Nick and Purucker, Lennart and Tschalzev, Andrej and
               Holzm{\\"u}ller, David and Desai, Prateek Mutalik and Salinas, David and
               Hutter, Frank},
  title     = {{TabArena}: A Living Benchmark for Machine Learning on Tabular Data},
  booktitle = {Advances in Neural Information Processing Systems},
  year      = {2025}
}"""
Cited = Dataset | Entry


def bibtex(datasets: Sequence[Cited], works: list[str]) -> str:
    """The BibTeX entries of the `works`, followed by one for each dataset that has a DOI."""
    by_doi = {dataset.doi: _bibtex_entry(dataset) for dataset in datasets if dataset.doi}
    return "\n\n".join([*works, *by_doi.values()]) + "\n"


def _bibtex_entry(dataset: Cited) -> str:
    """A dataset's entry, looked up by DOI, which a stored run keeps whatever the dataset's name."""
    known = citations().get(dataset.doi, {})
    authors = filter(None, known.get("authors", "").split(";"))
    fields = {
        # A person is "Family, Given". Braces keep BibTeX from splitting a group's name.
        "author": " and ".join(escape(a) if "," in a else f"{{{escape(a)}}}" for a in authors),
        "title": f"{{{escape(known.get('title', dataset.name))}}}",
        "howpublished": escape(known.get("published_in", "")),
        "year": known.get("year", ""),
        "doi": dataset.doi,
    }
    ascii_name = dataset.name.encode("ascii", "ignore").decode()
    key = "".join(filter(str.isalnum, ascii_name)) or dataset.doi[-6:]
    body = ",\n".join(f"  {field:12} = {{{value}}}" for field, value in fields.items() if value)
    return f"@misc{{{key},\n{body}\n}}"
