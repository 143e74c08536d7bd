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
from sklearn.preprocessing import normalize

from eed_assist.privacy.detectors.claim_features import features, shape_by_ending, tokens
from eed_assist.privacy.detectors.claims import CLASSIFIER_FILE, Classifier
from eed_assist.privacy.languages import languages, listed

SENTENCES_FILE = Path(__file__).with_name("claim_sentences.toml")
# These two were chosen by cross-validation.
FREQUENT_WORDS = 300  # that are their own shape
INVERSE_PENALTY = 3.0  # scikit-learn's C
# Log odds added to every sentence, since a missed claim does more harm than a needless warning.
CAUTION = 0.7
# Smaller weights, in hundredths, are dropped so that the file loads quickly.
LEAST_WEIGHT, LEAST_KIND_WEIGHT = 8, 20


def labelled(path: Path) -> list[tuple[str, str]]:
    """The sentences of a file with their labels. Each label's string has one sentence a line."""
    table = tomllib.loads(path.read_text("utf-8"))
    return [(line, label) for label, text in table.items() for line in text.splitlines() if line]


def fit(examples: list[tuple[str, str]]) -> Classifier:
    sentences = [tokens(sentence) for sentence, _ in examples]
    labels = np.array([label for _, label in examples])
    shapes = _shapes(sentences)
    vectorizer = CountVectorizer(analyzer=lambda words: features(words, shapes))
    rows, claims = vectorizer.fit_transform(sentences), labels != "none"
    names = vectorizer.get_feature_names_out()

    def kept(weights: np.ndarray, least: int) -> dict[str, int]:
        pairs = zip(names, np.rint(100 * weights).astype(int).tolist(), strict=True)
        return {name: weight for name, weight in pairs if abs(weight) >= least}

    # A feature that leans to one side is penalised less, by its naive Bayes log-count ratio.
    counts = [rows[side].sum(axis=0).A1 + 1 for side in (claims, ~claims)]
    scale = 0.1 + np.abs(np.log(counts[0] / counts[0].sum() * counts[1].sum() / counts[1])) ** 0.5
    # Rows are scaled to one length, which keeps the sign of a score.
    evened = normalize(rows) * np.sqrt(rows.sum(axis=1).mean())
    is_claim = _regression(evened.multiply(scale), claims).coef_[0] * scale
    is_claim[vectorizer.vocabulary_[""]] += CAUTION
    which = _regression(rows[claims], labels[claims])
    kinds = zip(which.classes_.tolist(), which.coef_, strict=True)
    return Classifier(
        shapes,
        kept(is_claim, LEAST_WEIGHT),
        {kind: kept(weights, LEAST_KIND_WEIGHT) for kind, weights in kinds},
    )


def _shapes(sentences: list[list[str]]) -> dict[str, str]:
    counts = Counter(word for words in sentences for word in words if word[0] != "{")
    frequent = (word for word, _ in counts.most_common(FREQUENT_WORDS))
    own = [word for word in frequent if shape_by_ending(word) != "PAST"]
    own += [word for word in counts if not word.islower()]  # marks and values
    endings = {word: shape_by_ending(word) for word in counts}
    table = languages()["en"]["word_classes"]
    classes = {word: name.upper() for name, words in table.items() for word in listed(words)}
    return endings | {word: word for word in own} | classes


def _regression(rows, labels: np.ndarray) -> LogisticRegression:
    return LogisticRegression(
        C=INVERSE_PENALTY, class_weight="balanced", fit_intercept=False, tol=1e-6, max_iter=2000
    ).fit(rows, labels)


def main() -> None:
    fitted = msgspec.to_builtins(fit(labelled(SENTENCES_FILE)), order="deterministic")
    CLASSIFIER_FILE.write_text(json.dumps(fitted, separators=(",", ":")) + "\n", "utf-8")


if __name__ == "__main__":
    main()
