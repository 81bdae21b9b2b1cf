"""A column of sentences is compared by its words, with a vocabulary from the training rows."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from knnlab import KNNClassifier, compare, cross_validate, make_folds, read_dataset
from knnlab.cli import main
from knnlab.evaluation.crossval import held_out_predictions
from knnlab.preprocessing import Preprocessor
from knnlab.tables import words

PIECES = {
    "zh": [
        "很好 满意 推荐 漂亮 划算 喜欢",
        "太差 失望 退货 难用 破损 后悔",
        "快递 包装 手机 颜色 客服 屏幕 电池 价格 今天 收到",
    ],
    "en": [
        "good great Lovely cheap fast happy",
        "bad awful BROKEN slow refund sorry",
        "the phone box came today with its screen and case",
    ],
}


def reviews(language="zh", n_rows=120):
    rng = np.random.default_rng(0)
    *moods, neutral = (text.split() for text in PIECES[language])
    y = rng.integers(2, size=n_rows)
    parts = (rng.permutation([*rng.choice(moods[n], 3), *rng.choice(neutral, 3)]) for n in y)
    texts = [("" if language == "zh" else " ").join(some) + "!" for some in parts]
    return pd.DataFrame({"review": texts}), np.array(["up", "down"])[y]


def test_chinese_is_cut_into_characters_and_pairs():
    assert words.words_of("很好用, ＧＯＯＤ 5G手机") == [
        "很",
        "好",
        "用",
        "很好",
        "好用",
        "good",
        "5g",
        "手",
        "机",
        "手机",
    ]


@pytest.mark.parametrize("language", PIECES)
def test_the_vectors_are_scikit_learns_tf_idf_of_the_training_rows(language):
    X, _ = reviews(language)
    train, test = X[:20], pd.concat([X[20:], pd.DataFrame({"review": ["unheard of", None]})])
    peer = TfidfVectorizer(analyzer=words.words_of).fit(train["review"])
    ours = clone(Preprocessor(words="review")).fit(train).transform(test)
    np.testing.assert_allclose(ours[:, :-1], peer.transform(test["review"].fillna("")).toarray())
    assert ours[:, -1].tolist() == [0] * 100 + [1, 1]


@pytest.mark.parametrize("most", [2000, 15])
def test_the_vocabulary_is_learnt_inside_each_fold(most, monkeypatch):
    monkeypatch.setattr(words, "MOST_WORDS", most)
    X, y = reviews()
    X.loc[3, "review"], y = None, np.random.default_rng(1).permutation(y)
    folds = make_folds(y, 4)
    expected = held_out_predictions(X, y, 3, folds)
    assert cross_validate(X, y, 3, folds).predictions[3].tolist() == expected.tolist()


@pytest.mark.parametrize("language", PIECES)
def test_a_files_only_feature_is_compared_by_its_words_unasked(language):
    X, y = reviews(language)
    data = read_dataset(io.StringIO(X.assign(day="2026-01-02", label=y).to_csv()))
    assert data.words == ("review",) and list(data.X) == ["review"]
    bayes = {"bayes": make_pipeline(TfidfVectorizer(analyzer="char"), MultinomialNB())}
    assert compare(data, ["standard"], 5, 3, models=bayes).accuracy.min(axis=None) > 0.85
    assert cross_validate(X.assign(id=np.arange(120)), y).accuracy > 0.85


def test_beside_other_features_sentences_must_be_named():
    X, y = reviews()
    X = X.assign(price=np.random.default_rng(0).random(120) / 10)
    text = X.assign(label=y).to_csv(index=False)
    assert 'pass words="review"' in repr(read_dataset(io.StringIO(text)))
    data = read_dataset(io.StringIO(text), words="Review")
    named = cross_validate(X, y, words="review").accuracy
    assert cross_validate(data.X, y).accuracy == named > 0.85
    model = make_pipeline(Preprocessor(), KNNClassifier()).fit(data.X[:90], y[:90])
    assert model.score(data.X[90:], y[90:]) > 0.8
    assert 'pass words="review"' in " ".join(cross_validate(X, y).notes)


def test_a_repeated_sentence_is_a_copy():
    X, y = reviews(n_rows=200)
    rows, y = np.arange(600) % 200, np.random.default_rng(1).permutation(y)
    assert cross_validate(X.iloc[rows], y[rows], 1).accuracy < 0.62


@pytest.mark.parametrize("change", ["{}!!", "RT {}", "{}"])
def test_a_sentence_that_is_nearly_repeated_stays_with_its_original(change):
    rng = np.random.default_rng(0)
    vocabulary = ["".join(rng.choice(list("abcdefgh"), 5)) for _ in range(500)]
    texts = [" ".join(rng.choice(vocabulary, 8)) for _ in range(150)]
    X = pd.DataFrame({"text": texts + [*map(change.format, texts)], "likes": rng.random(300) / 9})
    result = cross_validate(X, np.tile(rng.integers(2, size=150), 2), 1, words="text")
    assert result.accuracy < 0.65 and not result.giveaways


def test_sentences_in_a_list_of_rows_are_compared_by_their_words_too():
    X, y = reviews()
    assert cross_validate(X.to_numpy().tolist(), y).accuracy == cross_validate(X, y).accuracy


def test_sentences_that_repeat_are_not_left_out_without_their_remedy():
    X, y = reviews()
    X = X.iloc[np.arange(120) % 110].reset_index(drop=True).assign(price=np.arange(120) / 7)
    assert 'words="review"' in repr(read_dataset(io.StringIO(X.assign(label=y).to_csv())))
    with pytest.raises(ValueError, match='words="review".*words="title"'):
        read_dataset(
            io.StringIO(
                X.assign(price=X["review"].str[:9], label=y)
                .rename(columns={"price": "title"})
                .to_csv()
            )
        )


def test_a_few_categories_are_not_sentences():
    X = pd.DataFrame({"colour": ["dark red", "light red", "dark blue"] * 10})
    np.testing.assert_array_equal(Preprocessor().fit_transform(X).sum(axis=0), [10, 10, 10])


def test_a_vectorizer_gets_its_column():
    X, y = reviews("en")
    assert cross_validate(X, y, preprocess=TfidfVectorizer()).accuracy > 0.85
    with pytest.raises(ValueError, match="takes one column of text, but X has 2"):
        cross_validate(X.assign(n=y == "up"), y, preprocess=TfidfVectorizer())


def test_bad_columns_of_words(monkeypatch):
    X, y = reviews()
    with pytest.raises(ValueError, match="X has no column 'text'"):
        cross_validate(X, y, words="text")
    with pytest.raises(ValueError, match="has no words"):
        cross_validate(X.assign(review="?!"), y, words="review")
    monkeypatch.setattr("knnlab.tables.columns.MOST_SENTENCES", 100)
    with pytest.raises(ValueError, match="has 120 sentences, and the limit is 100"):
        cross_validate(X, y)


def test_the_commands_take_sentences(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    X, y = reviews()
    X.assign(label=y).to_csv("reviews.csv", index=False)
    bad, good = "屏幕破损，退货 没商量", "很喜欢，推荐 给你"
    for text in (
        f"{bad}\n{good}",
        f"review\n{bad}\n{good}",
        f"n,review\n7,{bad}\n8,{good}",
        f"{bad}\tdown\n{good}\tup",
    ):
        Path("new.txt").write_text(text, encoding="utf-8")
        assert main(["classify", "reviews.csv", "--queries", "new.txt"]) == 0
        _, first, second = (line.split(",") for line in capsys.readouterr().out.splitlines())
        assert bad in first and good in second and (first[-1], second[-1]) == ("down", "up")
    assert main(["classify", "reviews.csv", "--point", "太差了, 很失望"]) == 0
    assert capsys.readouterr().out.endswith("Verdict: down\n")
    assert main(["cv", "reviews.csv", "--words", "review", "-k", "5", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["nested_accuracy"] > 0.85


@pytest.mark.parametrize(
    "options", [{"words": "text", "groups": "text"}, {"words": ["text", "label"]}]
)
def test_words_that_take_the_groups_or_the_label_are_refused(options):
    rows = "".join(f"red fox {n},{'ab'[n % 2]}\n" for n in range(30))
    text = "text,label\n" + rows
    if "groups" in options:
        text = "x,text,label\n" + "".join(f"1.5,{row}\n" for row in rows.splitlines())
    with pytest.raises(ValueError, match="can't be compared by their words"):
        read_dataset(io.StringIO(text), **options)


@pytest.mark.parametrize("language", PIECES)
@pytest.mark.parametrize("line", ["{y} {text}", "__label__{y} {text}", "{text} {y}"])
def test_a_label_may_stand_beside_its_sentence_with_only_a_space(language, line):
    X, y = reviews(language)
    texts = [text + " ok，fine, so" * (n % 3) for n, text in enumerate(X["review"])]
    lines = [line.format(y=label, text=text) for label, text in zip(y, texts, strict=True)]
    data = read_dataset(io.StringIO("\n".join(lines)))
    assert data.X.iloc[:, 0].tolist() == texts and len(data.words) == 1
    assert data.y.str.removeprefix("__label__").tolist() == y.tolist()


def test_a_column_that_is_nearly_empty_does_not_displace_the_sentences():
    X, y = reviews("en")
    text = X.assign(spill=["and so on"] * 3 + [None] * 117, label=y).to_csv(index=False)
    assert read_dataset(io.StringIO(text)).words == ("review",)
