"""`python -m tools.translate zh`, at the top of the repository."""

import argparse
import sys

from tools import translate
from tools.translate import catalogues, edition
from tools.translate.english import LABS, LESSONS, PAGES, ROOT, all_entries
from tools.translate.faults import faults_in


def update_catalogues(language: str) -> list[str]:
    """Bring each catalogue in line with the English, and return what a translator has to do."""
    faults = []
    for path, entries in all_entries(language).items():
        catalogue = catalogues.updated(catalogues.read(path, language), entries)
        catalogues.write(path, catalogue)
        faults += [f"{path.relative_to(ROOT)}: {fault}" for fault in faults_in(catalogue, entries)]
    (ROOT / "translations" / language / "knnlab.mo").write_bytes(catalogues.compiled(language))
    return faults


def write_edition(language: str, run: bool) -> None:
    for path in PAGES:
        edition.edition_path(path, language).write_bytes(edition.page(path, language).encode())
    for path in LABS:
        target = edition.edition_path(ROOT / "notebooks/labs" / path.name, language)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(edition.lab(path, language))
    for path in LESSONS:
        print(path.name, flush=True)
        edition.write_lesson(path, language, run)


def main() -> int:
    parser = argparse.ArgumentParser("python -m tools.translate", description=translate.__doc__)
    parser.add_argument("language", help="a language's code, such as zh")
    parser.add_argument("--run", action="store_true", help="run even lessons with unchanged code")
    args = parser.parse_args()
    faults = update_catalogues(args.language)
    write_edition(args.language, args.run)
    print(*faults, f"Faults left in the catalogues: {len(faults)}", sep="\n")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
