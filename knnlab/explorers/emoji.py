"""The emoji explorer: one name's neighbours under three kinds of feature, side by side."""

from itertools import zip_longest

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from knnlab.datasets.emoji import LANGUAGES, load_embeddings, load_emoji
from knnlab.datasets.names import glossed, meaning
from knnlab.explanation import explain
from knnlab.explorers import controls
from knnlab.explorers.base import Explorer
from knnlab.explorers.view import View
from knnlab.messages import ntr, tr
from knnlab.tables.words import words_of
from knnlab.voting import Rule


class EmojiExplorer(Explorer):
    quick_controls = ("k",)

    def __init__(self, query: str, k: int) -> None:
        self.emoji = emoji = load_emoji()
        self.embeddings = {language: load_embeddings(language) for language in LANGUAGES}
        asked = emoji.index[emoji[list(LANGUAGES)].eq(str(query)).any(axis="columns")]
        if asked.empty:
            raise ValueError(
                tr(
                    "No emoji is named {query!r}. Call explore_emoji(), and choose from its menu.",
                    query=query,
                )
            )
        language = "english" if emoji.at[asked[0], "english"] == query else "chinese"
        # The English name comes first, so that typing its first letters finds it in the menu.
        labels = emoji[["english", "chinese", "emoji"]].agg(" ".join, axis="columns")
        names = sorted(zip(labels, emoji.index, strict=True), key=lambda pair: pair[0].lower())
        languages = [(tr("English"), "english"), (tr("Chinese"), "chinese")]
        first = {
            "query": controls.menu(tr("query"), names, value=asked[0]),
            "k": controls.k_slider(k, usual=15),
        }
        second = {
            # Translators: the language of the query's name.
            "asked_in": controls.menu(tr("ask in"), languages, value=language),
            # Translators: the language of the training rows' names.
            "trained_in": controls.menu(tr("search in"), languages, value=language),
        }
        super().__init__(first, second)

    def prepare(self, changed: str) -> None:
        query, asked_in, trained_in = self["query"], self["asked_in"], self["trained_in"]
        self.training, self.name = self.emoji.drop(query), self.emoji.at[query, asked_in]
        self.features = {}  # each kind's training rows and query
        for kind, counter in (tr("word counts"), CountVectorizer), (tr("TF-IDF"), TfidfVectorizer):
            words = counter(analyzer=words_of)
            rows = words.fit_transform(self.training[trained_in]).toarray()
            self.features[kind] = rows, words.transform([self.name]).toarray()
        rows = self.embeddings[trained_in][self.training.index]
        self.features[tr("embedding")] = rows, self.embeddings[asked_in][query]

    def make_view(self, sharp: bool) -> View:
        emoji = self.emoji.loc[self["query"]]
        headline = tr(
            "The neighbours of {emoji} {name}, whose group is {group}",
            emoji=emoji["emoji"],
            name=self.name,
            group=glossed(emoji["group"]),
        )
        columns = [self._column(kind) for kind in self.features]
        findings = [
            tr("Each number is a cosine similarity: 1 is the nearest possible."),
            tr("The query's own emoji is held out, in both languages."),
            tr("A tied vote goes to the group with the nearest voter."),
        ]
        return View(headline, findings=findings, table=[*zip_longest(*columns, fillvalue="")])

    def _column(self, kind: str) -> list[str]:
        """Return the heading, the verdict and the voters under one kind of feature."""
        (rows, query), k = self.features[kind], self["k"]
        vote = explain(rows, self.training["group"], query, k, Rule("cosine"))
        lines = [kind, tr("Verdict: {label}", label=meaning(vote.verdict))]
        similarities = 1 - vote.voters["distance"].to_numpy().round(9)  # 0 where no word is shared
        n_shown = min(k, int(np.count_nonzero(similarities)))
        voters = self.training.iloc[vote.voters["row"][:n_shown]]
        for voter, similarity in zip(voters.to_dict("records"), similarities, strict=False):
            name, group = voter[self["trained_in"]], meaning(voter["group"])
            named = tr("{name} ({group})", name=name, group=group)
            lines.append(f"{voter['emoji']} {named} {similarity:.2f}")
        if n_tied := len(similarities) - n_shown:
            tied = ntr(
                "{n} other row ties at {similarity:.2f}",
                "{n} other rows tie at {similarity:.2f}",
                n_tied,
                similarity=similarities[-1],
            )
            lines.append(tied if n_shown else tr("No shared word, so all {n} rows tie", n=n_tied))
        return lines
