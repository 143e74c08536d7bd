"""Fit the classifier behind "check first" to the sentences in claim_sentences.toml.

    python -m exports.fit_claims

It needs scikit-learn, from the `dev` extra.
"""

import json
import tomllib
from collections import Counter
from pathlib import Path

import msgspec
import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from eed_assist.privacy.detectors.claim_features import features, tokens
from eed_assist.privacy.detectors.claims import CLASSIFIER_FILE, Classifier

SENTENCES_FILE = Path(__file__).with_name("claim_sentences.toml")
FREQUENT_WORDS = 120  # that are their own shape
INVERSE_PENALTY = 1.0  # scikit-learn's C
LEAST_WEIGHT = 4  # in hundredths; smaller ones are dropped to keep the file small


def labelled(path: Path) -> list[tuple[str, str]]:
    """The sentences of a file with their labels. Each label's string has one sentence a line."""
    table = tomllib.loads(path.read_text("utf-8"))
    return [(line, label) for label, text in table.items() for line in text.splitlines() if line]


def fit(examples: list[tuple[str, str]]) -> Classifier:
    sentences = [tokens(sentence) for sentence, _ in examples]
    labels = np.array([label for _, label in examples])
    counts = Counter(word for words in sentences for word in words)
    frequent = frozenset(word for word, _ in counts.most_common(FREQUENT_WORDS))
    vectorizer = CountVectorizer(analyzer=lambda words: features(words, frequent))
    rows, claims = vectorizer.fit_transform(sentences), labels != "none"
    names = ["", *vectorizer.get_feature_names_out()]

    def weights(model: LogisticRegression, row: int) -> dict[str, int]:
        values = np.rint(100 * np.append(model.intercept_[row], model.coef_[row])).astype(int)
        pairs = zip(names, values.tolist(), strict=True)
        return {name: value for name, value in pairs if abs(value) >= LEAST_WEIGHT}

    def regression() -> LogisticRegression:
        return LogisticRegression(C=INVERSE_PENALTY, class_weight="balanced", max_iter=1000)

    whether, which = regression().fit(rows, claims), regression().fit(rows[claims], labels[claims])
    kinds = {str(kind): weights(which, row) for row, kind in enumerate(which.classes_)}
    return Classifier(frequent, weights(whether, 0), kinds)


def main() -> None:
    fitted = msgspec.to_builtins(fit(labelled(SENTENCES_FILE)), order="deterministic")
    CLASSIFIER_FILE.write_text(json.dumps(fitted, separators=(",", ":")) + "\n", "utf-8")


if __name__ == "__main__":
    main()
