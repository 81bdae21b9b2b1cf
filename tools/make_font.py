"""Remake translations/zh/font.otf, which lets figures show Chinese where the system can't.

It is Noto Sans CJK SC, from Debian's fonts-noto-cjk, cut down to the characters of GB2312 and of
the course. fontTools comes with matplotlib.
"""

from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTCollection

ROOT = Path(__file__).parents[1]
NOTO = Path("/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc")
NAME = "knnlab Sans SC"  # not Noto's own, which the system may have in full


def characters() -> str:
    pairs = [bytes([row, cell]) for row in range(0xA1, 0xF8) for cell in range(0xA1, 0xFF)]
    gb2312 = "".join(pair.decode("gb2312", "ignore") for pair in pairs)
    texts = [ROOT / "data/emoji/names.csv", *ROOT.glob("translations/zh/**/*.po")]
    formulas = "".join(map(chr, range(32, 127))) + "\N{MINUS SIGN}"
    return gb2312 + formulas + "".join(path.read_text("utf-8") for path in texts)


def main() -> None:
    fonts = TTCollection(NOTO).fonts
    font = next(one for one in fonts if one["name"].getBestFamilyName() == "Noto Sans CJK SC")
    cutter = subset.Subsetter(subset.Options(layout_features=[], hinting=False, name_IDs=["*"]))
    cutter.populate(text=characters())
    cutter.subset(font)
    for record in font["name"].names:
        if record.nameID in (1, 3, 4, 6, 16):  # the family's name, and those made from it
            record.string = NAME.replace(" ", "") if record.nameID == 6 else NAME
    font["CFF "].cff.fontNames = [NAME.replace(" ", "")]
    font.save(ROOT / "translations/zh/font.otf")


if __name__ == "__main__":
    main()
