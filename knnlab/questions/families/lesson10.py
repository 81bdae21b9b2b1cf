"""Questions on words, pictures, embeddings and approximate search."""

from math import sqrt
from random import Random

import numpy as np

from knnlab.distances import distance
from knnlab.messages import listing, tr, translatable, with_commas
from knnlab.questions.families.parts import find_the_flaw, numbered, shuffled
from knnlab.questions.question import Question, family


@family(translatable("Cosine similarity"), lesson=10, section=1)
def cosine_similarity(rng: Random) -> Question | None:
    a, b = rng.choices([0, 0, 1, 1, 2, 3], k=4), rng.choices([0, 0, 1, 1, 2, 3], k=4)
    dot, a_squared, b_squared = int(np.dot(a, b)), int(np.dot(a, a)), int(np.dot(b, b))
    if not dot or not np.add(a, b).all():
        return None
    answer = 1 - float(distance(a, b, "cosine"))
    text = tr(
        "Texts P and Q mean the same. The table counts how often each uses the four words of the "
        "vocabulary. What is their cosine similarity, as bags of words?"
    )
    wrong = {
        dot: tr("That is the sum of the products. Divide it by the lengths of both rows."),
        1: tr("A bag of words knows nothing of meaning. Only shared words bring texts near."),
        1 - answer: tr("That is the cosine distance, which is 1 minus the similarity."),
        dot / (a_squared * b_squared): tr("That leaves out the square root."),
        dot / (sum(a) * sum(b)): tr("A row's length is Euclidean. It is not the number of words."),
        dot / sqrt(a_squared): tr("Divide by the lengths of both rows, not only one."),
    }
    steps = [
        tr("The products of the counts add up to {n}.", n=dot),
        tr("The rows have the lengths √{a} and √{b}.", a=a_squared, b=b_squared),
        f"{dot} / (√{a_squared} × √{b_squared}) = {answer:.2f}",
    ]
    table = numbered(tr("Word"), {"P": a, "Q": b})
    return Question(text, answer, wrong, steps, decimals=2, table=table)


@family(translatable("What features can see"), lesson=10, section=3)
def flaw_in_features(rng: Random) -> Question:
    words = (
        tr(
            "Two texts mean the same but share no word. As bags of words, their cosine similarity "
            "is low."
        ),
        tr(
            "Two texts mean the same but share no word. As bags of words, their cosine similarity "
            "is high."
        ),
        tr("A bag of words knows nothing of meaning. Only shared words bring texts near."),
    )
    pictures = (
        tr(
            "A thin digit and its copy, shifted by two pixels, look alike. But pixel by pixel "
            "they are far apart."
        ),
        tr(
            "A thin digit and its copy, shifted by two pixels, look alike. So pixel by pixel they "
            "are very close."
        ),
        tr("The distance compares each pixel only with the same pixel of the other picture."),
    )
    features = (
        tr("kNN scores badly on TF-IDF. So next we try the same kNN on other features."),
        tr("kNN scores badly on TF-IDF. So only replacing kNN can raise the score."),
        tr("The features decide who the neighbours are. Better ones can mend the same kNN."),
    )
    common = (
        tr("One word is in nearly every text of our table, so its IDF is low."),
        tr("One word is in nearly every text of our table, so its IDF is high."),
        tr("A word that most texts share says little about any of them, so it weighs little."),
    )
    double = (
        tr("We double every word's count in a text. Its cosine similarity to the original is 1."),
        tr("We double every word's count in a text. Its cosine similarity to the original is 0.5."),
        tr("Cosine similarity compares directions. Doubling every count keeps the direction."),
    )
    return find_the_flaw(rng, words, pictures, features, common, double)


@family(translatable("Across two languages"), lesson=10, section=4)
def flaw_across_languages(rng: Random) -> Question:
    credit = (
        tr("Trained on English, kNN can label Chinese, as the embedding model learnt both."),
        tr("Trained on English, kNN can label Chinese, as kNN itself has learnt Chinese."),
        tr("The embedding model puts both languages in one space. kNN adds only the labels."),
    )
    copies = (
        tr("To test on unseen texts, we ask in Chinese, and train on no translation of a query."),
        tr("To test on unseen texts, we ask in Chinese, and train on each query's translation."),
        tr("A query's translation is a copy of it, and must be held out with it."),
    )
    results = (
        tr("An exact search returned five rows, so they are the nearest to the query."),
        tr("An exact search returned five rows, so they must be what the user wanted."),
        tr("A search always returns its nearest rows, however far or wrong they are."),
    )
    space = (
        tr("We embed the English rows and the Chinese queries with one model that knows both."),
        tr(
            "We embed the English rows with one model, and the Chinese queries with an unrelated "
            "one."
        ),
        tr("A distance means something only between points in the same space."),
    )
    meanings = (
        tr("We embed a word that has two meanings, with no context. The meanings share one point."),
        tr("We embed a word that has two meanings, with no context. The meanings get two points."),
        tr("The model gives one point to one text, however many meanings it has."),
    )
    return find_the_flaw(rng, credit, copies, results, space, meanings)


@family(translatable("The recall of a search"), lesson=10, section=5)
def recall_of_a_search(rng: Random) -> Question | None:
    k, gaps, labels = 5, sorted(rng.sample(range(1, 30), 10)), rng.choices("AB", k=10)
    clusters = shuffled("PPPQQQRRSS", rng)
    measured = [row for row in range(10) if clusters[row] in "PQ"]
    found = [row for row in measured if row < k]
    answer, agreeing = len(found) / k, [labels[row] for row in measured[:k]].count("A")
    text = tr(
        "The table gives every row's distance to a query of class A. An approximate search opens "
        "only the clusters {clusters}, and returns the k = {k} nearest of their rows. What is the "
        "recall of this search, against an exact one, as a share from 0 to 1?",
        clusters=listing("PQ"),
        k=k,
    )
    wrong = {
        1 - answer: tr("That is the share of the true neighbours that it misses."),
        1: tr("It returns k rows, but they are not all among the true k nearest."),
        0.5: tr("That is the share of the clusters that it opens."),
        len(found) / len(measured): tr("Divide by k, not by the number of rows that it measures."),
        len(found) / 10: tr("Divide by k, not by the number of rows in the table."),
    }
    if agreeing / k in wrong:
        return None
    wrong = {agreeing / k: tr("That counts right labels. A search's recall uses none."), **wrong}
    steps = [
        tr("The true neighbours are rows {rows}.", rows=with_commas(range(k))),
        tr("Of these it finds {n}, and {n} / {k} = {x:.2f}.", n=len(found), k=k, x=answer),
    ]
    table = numbered(
        tr("Row"), {tr("Distance"): gaps, tr("Cluster"): clusters, tr("Class"): labels}
    )
    return Question(text, answer, wrong, steps, decimals=2, table=table)
