"""TfIdfVectorizer and the string operators."""

import numpy as np
import pytest

from tests.support import assay_cli
from tests.support.onnx_builder import Open, single_node
from tests.support.onnx_oracle import assert_matches_ort
from tests.support.rule_cases import triggers

TOKENS = np.random.default_rng(1).integers(0, 4, (3, 30))
POOL = [1, 2, 0, 1, 2, 2, 3, 1, 0, 1, 2]
WORDS = np.array(["a b", " a  b c ", "", "the", "a--b--", "The"])


def vectorizer(tokens=TOKENS, **changes):
    attributes = {
        "mode": "TF",
        "min_gram_length": 1,
        "max_gram_length": 3,
        "max_skip_count": 2,
        "pool_int64s": POOL,
        "ngram_counts": [0, 2, 8],
        "ngram_indexes": [5, 0, 1, 3, 2, 4],
        "weights": [0.5, 1.5, 2.0, 3.0, 4.0, 5.0],
    }
    return single_node("TfIdfVectorizer", tokens, **{**attributes, **changes})


@pytest.mark.parametrize(
    "case",
    [
        vectorizer(),
        vectorizer(mode="IDF", min_gram_length=2),
        vectorizer(Open(TOKENS[0].astype(np.int32)), mode="TFIDF", max_gram_length=2),
        vectorizer(TOKENS.astype(str), pool_int64s=None, pool_strings=list(map(str, POOL))),
        vectorizer(TOKENS[:, :0]),
    ],
)
def test_vectorizer(case):
    assert_matches_ort(*case)


@pytest.mark.parametrize(
    "case",
    [
        single_node("StringConcat", WORDS.reshape(6, 1), WORDS[:2]),
        single_node("StringSplit", WORDS.reshape(2, 3), outputs=2),
        single_node("StringSplit", WORDS, outputs=2, delimiter="--"),
        single_node("StringSplit", WORDS, outputs=2, maxsplit=1),
        single_node("StringSplit", WORDS[:0], outputs=2),
    ],
)
def test_strings(case):
    assert_matches_ort(*case)


@pytest.mark.parametrize("words, kept", [(["the", "The", "a"], ["The"]), ([["a", "the"]], [[""]])])
def test_stop_words(words, kept):
    options = {"stopwords": ["a", "the"], "is_case_sensitive": 1}
    (got,) = assay_cli.run(*single_node("StringNormalizer", np.array(words), **options))
    assert got.astype(str).tolist() == kept


@pytest.mark.parametrize(
    "case, says",
    [
        (single_node("RegexFullMatch", WORDS, pattern="a.*"), "regular expressions"),
        (single_node("StringNormalizer", WORDS, case_change_action="LOWER"), "case of letters"),
    ],
)
def test_valid_but_declined(case, says):
    assert assay_cli.validate(case[0])["valid"]
    with pytest.raises(assay_cli.RunError, match=says):
        assay_cli.run(*case)


@pytest.mark.parametrize(
    "case",
    [
        vectorizer(TOKENS[None]),
        vectorizer(TOKENS.astype(str)),
        vectorizer(min_gram_length=0),
        vectorizer(max_gram_length=4),
        vectorizer(max_skip_count=-1),
        vectorizer(ngram_counts=[0, 3, 8]),
        vectorizer(ngram_counts=[0, 2, 14]),
        vectorizer(ngram_indexes=[0, 1, 2], weights=None),
        vectorizer(ngram_indexes=[0, 1, 2, 3, 4, -1]),
        vectorizer(weights=[1.0]),
        vectorizer(pool_int64s=[2, *POOL[1:]]),
        single_node("StringNormalizer", WORDS.reshape(2, 3)),
    ],
)
@triggers("op/text")
def test_faults(case):
    return case[0]


@triggers("op/broadcast")
def test_strings_that_do_not_broadcast():
    return single_node("StringConcat", WORDS, WORDS[:2])[0]
