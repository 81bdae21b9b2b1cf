"""A folder of pictures, text bitmaps or documents is read with a row for each file."""

import sys

import numpy as np
import pytest
from PIL import Image

from knnlab import cross_validate, read_dataset
from knnlab.explorers import explore_digits
from knnlab.reading import listing, pictures

GREY = np.arange(0, 240, 10, dtype=np.uint8).reshape(4, 6)
COLOUR = np.dstack([GREY, 255 - GREY, GREY // 2])


def fill(folder, names, contents=GREY, **options):
    for name in names.split():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(contents, bytes):
            path.write_bytes(contents)
        else:
            image = contents if isinstance(contents, Image.Image) else Image.fromarray(contents)
            image.save(
                path, None if path.suffix in Image.registered_extensions() else "gif", **options
            )
    return folder


@pytest.mark.parametrize(
    ("names", "classes"),
    [
        ("7_1.png 7_45.png 8_1.png 8_2.png", [7, 7, 8, 8]),
        ("cat.0.jpg cat.1.jpg dog.0.jpg dog.1.jpg", "cat cat dog dog"),
        ("Cat_3.png cat(2).png cat1.png dog.png dog-2.png", "cat cat cat dog dog"),
        (
            "old_ash_1.png old_ash_2.png old_elm_1.png old_elm_2.png",
            "old_ash old_ash old_elm old_elm",
        ),
        ("p01.glad p01.sad.gif p02.glad p02.sad", "p01 p01 p02 p02"),
        ("ash_bark.png ash_leaf.png elm_bark.png elm_leaf.png", "ash ash elm elm"),
        ("狗1.png 狗2.png 猫1.png 猫2.png", "狗 狗 猫 猫"),
        ("s1/1.pgm s1/2.pgm s2/1.pgm", "s1 s1 s2"),
        ("all/all/1/a.png all/all/plus/a.png", "1 plus"),
        ("all/7_1.png all/7_2.png all/8_1.png all/8_2.png", [7, 7, 8, 8]),
        ("ash/images/1.png elm/images/1.png", "ash elm"),
        ("bus/1.png car/1.png train/1.png", "bus car train"),
    ],
)
def test_the_class_is_the_subfolder_or_the_start_of_the_name(tmp_path, names, classes):
    data = read_dataset(fill(tmp_path, names))
    classes = classes.split() if isinstance(classes, str) else classes
    assert data.y.to_dict() == dict(zip(names.split(), classes, strict=True))
    assert list(data.X.index) == sorted(names.split())


@pytest.mark.parametrize(
    "names",
    [
        "1.jpg 2.jpg 3.jpg 4.jpg",
        "ash_1.png ash_2.png",
        "IMG_1.jpg IMG_2.jpg DSC_1.jpg DSC_2.jpg",
        "train_1.png train_2.png test_1.png test_2.png",
        "1_ash.png 2_ash.png 3_elm.png 4_elm.png",
    ],
)
def test_it_asks_where_nothing_shows_the_classes(tmp_path, names):
    with pytest.raises(ValueError, match="subfolder of its own"):
        read_dataset(fill(tmp_path, names))


@pytest.mark.parametrize(
    ("larger", "smaller"),
    [
        ("all/train", "all/test"),
        ("trainingDigits", "testDigits"),
        ("训练集", "测试集"),
        ("monday", "friday"),
    ],
)
@pytest.mark.parametrize("between", ["/", "_"])
def test_parts_of_the_data_are_not_taken_for_classes(tmp_path, larger, smaller, between):
    names = [f"{digit}{between}{n}.png" for n in "123" for digit in "78"]
    fill(tmp_path / larger, " ".join(names))
    fill(tmp_path / smaller, " ".join(names[:4]))
    with pytest.raises(ValueError, match="may not be the classes") as error:
        read_dataset(tmp_path)
    assert str(tmp_path / larger) in str(error.value)
    assert read_dataset(tmp_path / larger).y.tolist() == [7, 7, 7, 8, 8, 8]
    assert read_dataset(tmp_path, label="subfolder").y.nunique() == 2
    if between == "_":
        assert read_dataset(tmp_path, label="name").y.value_counts().to_dict() == {7: 5, 8: 5}


def test_stray_files_are_left_out_and_counted(tmp_path):
    fill(tmp_path, "a/1.png a/2.png b/1.png preview.png __MACOSX/a/1.png")
    fill(tmp_path, "a/Thumbs.db .DS_Store a/._1.png README.txt b/notes.txt knn.py", b"words")
    data = read_dataset(tmp_path)
    assert list(data.X.index) == ["a/1.png", "a/2.png", "b/1.png"]
    assert "7 stray files: 'b/notes.txt'" in repr(data) and "subfolder: 'preview.png'" in repr(data)


def test_every_way_of_saving_a_picture_gives_its_pixels(tmp_path):
    fill(tmp_path, "a/1.png a/1.bmp a/1.pgm a/1.gif a/1.tif")
    fill(tmp_path, "b/deep.png b/deep.pgm", GREY.astype(np.uint16) * 257)
    fill(tmp_path, "b/rgb.png", np.dstack([GREY] * 3))
    fill(tmp_path, "b/alpha.png", np.dstack([0 * GREY] * 3 + [255 - GREY]))
    exif = Image.Exif()
    exif[0x0112] = 6  # to be turned clockwise
    fill(tmp_path, "b/turned.png b/turned.tif", np.rot90(GREY), exif=exif)
    data = read_dataset(tmp_path)
    assert data.X.to_numpy().tolist() == [GREY.ravel().tolist()] * 11
    assert "Resized" not in repr(data)


def test_colour_is_kept_and_sizes_are_brought_to_one(tmp_path):
    fill(tmp_path, "a/1.png", COLOUR)
    indexed = Image.fromarray(GREY // 10)
    indexed.putpalette(COLOUR.tobytes())
    fill(tmp_path, "a/2.png", indexed)
    fill(tmp_path, "b/1.png", COLOUR.repeat(3, 0).repeat(2, 1))
    data = read_dataset(tmp_path)
    assert data.X.to_numpy().tolist() == [COLOUR.ravel().tolist()] * 3
    assert data.X.loc["a/1.png", "y1x2_g"] == COLOUR[1, 2, 1]
    assert "Resized 1 picture, of another size, to 6 x 4" in repr(data)


def test_limits(tmp_path, monkeypatch):
    fill(tmp_path, "a/1.jpg b/1.jpg", Image.new("L", (1200, 900)))
    assert read_dataset(tmp_path).picture.size == (64, 48)
    monkeypatch.setattr(pictures, "MOST_CELLS", 2 * 32 * 24)
    assert read_dataset(tmp_path).picture.size == (32, 24)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 1000)
    with pytest.raises(ValueError, match="a/1.jpg: The limit"):
        read_dataset(tmp_path)
    monkeypatch.setattr(listing, "MOST_FILES", 1)
    with pytest.raises(ValueError, match="The limit is 1 files"):
        read_dataset(tmp_path)


@pytest.mark.parametrize("length", [0, 20, 50])
def test_a_damaged_picture_is_named(tmp_path, length):
    fill(tmp_path, "a/1.png b/1.png")
    fill(tmp_path, "b/2.png", (tmp_path / "a/1.png").read_bytes()[:length])
    with pytest.raises(ValueError, match="b/2.png: This picture is damaged"):
        read_dataset(tmp_path)


def test_bitmaps_as_people_save_them(tmp_path):
    text = "01100\n00011\n"
    fill(tmp_path, "0_0.txt", text.replace("\n", "\r\n").encode("utf-8-sig"))
    fill(tmp_path, "0_1.txt", text.strip().encode("utf-16"))
    fill(tmp_path, "1_0.txt", " ".join(text).encode())
    fill(tmp_path, "1_1.txt", f"{text} 1\n".encode())
    assert read_dataset(tmp_path).X.to_numpy().tolist() == [[0, 1, 1, 0, 0, 0, 0, 0, 1, 1]] * 4
    fill(tmp_path, "1_2.txt", b"01100\n0001\n")
    with pytest.raises(ValueError, match="1_2.txt: Line 2 should have 5 digits"):
        read_dataset(tmp_path)


def test_documents_are_compared_by_their_words(tmp_path):
    texts = {
        "体育": "球队今天赢了比赛，球迷很高兴。\n第{}场",
        "财经": "股票市场今天上涨，银行利率不变。\n第{}天",
    }
    for name, text in texts.items():
        for n, encoding in enumerate(["utf-8", "gbk", "utf-8-sig", "utf-16"] * 2):
            fill(tmp_path, f"{name}/{n}.txt", text.format(n).replace("\n", "\r\n").encode(encoding))
    data = read_dataset(fill(tmp_path, "体育/README.txt Thumbs.db", b"About these"))
    assert data.X["text"].tolist() == [text.format(n) for text in texts.values() for n in range(8)]
    assert cross_validate(data.X, data.y, k=3, folds=4).accuracy == 1


def test_tables_and_their_options_are_refused(tmp_path):
    with pytest.raises(ValueError, match="folder of tables.*a_1.csv"):
        read_dataset(fill(tmp_path / "tables", "a_1.csv a_2.csv b_1.csv b_2.csv", b"x,y\n1,a\n"))
    fill(tmp_path / "pictures", "a/1.png b/1.png")
    for name, value in {
        "sep": ";",
        "header": None,
        "drop": 0,
        "label": 1,
        "encoding": "gbk",
    }.items():
        with pytest.raises(ValueError, match=name):
            read_dataset(tmp_path / "pictures", **{name: value})


@pytest.mark.parametrize("pixels", [GREY, COLOUR])
def test_the_explorer_shows_pictures_as_they_are(tmp_path, pixels):
    for n in range(10):
        fill(tmp_path, f"{'ab'[n % 2]}/{n}.png", pixels // (n + 1))
    thumbnails = explore_digits(read_dataset(tmp_path), k=3).view.thumbnails
    assert len(thumbnails) == 4
    for shown in thumbnails:
        own = np.asarray(Image.open(tmp_path / shown.caption[1]))
        assert 255 * (1 - shown.ink) == pytest.approx(own, abs=0.01)


@pytest.mark.skipif(sys.platform == "win32", reason="a link needs an administrator")
@pytest.mark.parametrize("target", [".", ".."])
def test_a_link_back_up_adds_no_rows(tmp_path, target):
    fill(tmp_path, "cat/1.png cat/2.png dog/1.png dog/2.png")
    (tmp_path / "cat/here").symlink_to(target)
    assert read_dataset(tmp_path).y.tolist() == ["cat", "cat", "dog", "dog"]
