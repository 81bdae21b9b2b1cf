"""Tell the formats that knnlab doesn't read by their first bytes, and say what opens them."""

import re

from knnlab.messages import tr, translatable

LIBSVM = rb"(#[^\n]*\n)*[-+.\d]++[ \t]+\d+:[-+.\deE]++\s+([-+.\d]++[ \t]+)?\d+:[-+.\d]"
PICTURE = (
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|BM.{4}\0{4}|II\*\0|MM\0\*|RIFF.{4}WEBP"
    rb"|P[1-6]\r?\n(#[^\n]*\n)*\d+ \d+\s"
)
REFUSALS = {
    PICTURE: translatable(
        "This is one picture, not a table. To learn from pictures, put each class's in a "
        "subfolder of one folder, and name that folder."
    ),
    rb"(\xef\xbb\xbf)?\s*(\w+ *= *)?(\[\s*[(\[]|\[[^]\n]*,[^]\n]*\],?\s*\[)": translatable(
        "These are lists, as Python or JSON writes them, which knnlab doesn't read. In an editor, "
        "put each row on a line of its own, and delete all but its values and the commas between "
        "them. That leaves a CSV table."
    ),
    rb"\x80[\x02-\x05]": translatable(
        "This is a Python pickle, which knnlab doesn't read. Open it with the program that made "
        "it, and save the features and the label as one CSV table."
    ),
    rb"\x1f\x8b|Rar!\x1a|7z\xbc\xaf": translatable(
        "This is compressed (gzip, RAR or 7z), which knnlab doesn't read. Open it with an "
        "unpacking program, and save the features and the label as one CSV table."
    ),
    rb"(\xef\xbb\xbf)?\s*<[?!a-z]": translatable(
        "This is XML or a web page, which knnlab doesn't read. Open it with a spreadsheet, and "
        "save the features and the label as one CSV table."
    ),
}
FORMATS = {  # each one's name, and what opens it  # not a message
    rb"\x93NUMPY": ("NumPy .npy", "numpy.load"),
    rb"PK\x03\x04.{26}[^\0]{1,200}?\.npy": ("NumPy .npz", "numpy.load"),
    rb"MATLAB \d": ("MATLAB .mat", "scipy.io.loadmat"),
    rb"\x89HDF": ("HDF5", "h5py"),
    rb"PAR1\x15": ("Parquet", "pandas.read_parquet"),
    rb"\$FL[23]": ("SPSS .sav", "SPSS"),
    rb'(\xef\xbb\xbf)?\s*(\{\s*"|\[\s*\{)': ("JSON", "pandas.read_json"),
    LIBSVM: ("LIBSVM", "sklearn.datasets.load_svmlight_file"),
}


def refuse_unread_format(first_bytes: bytes) -> None:
    """Stop at a file that would otherwise be taken for text, or for a workbook."""
    for beginning, message in REFUSALS.items():
        if re.match(beginning, first_bytes, re.DOTALL):
            raise ValueError(tr(message))
    for beginning, (name, tool) in FORMATS.items():
        if re.match(beginning, first_bytes, re.DOTALL):
            raise ValueError(
                tr(
                    "This file's format is {name}, which knnlab doesn't read. Open it with {tool}, "
                    "and save the features and the label as one CSV table.",
                    name=name,
                    tool=tool,
                )
            )
