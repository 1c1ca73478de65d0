"""Written by `python -m benchmarks.fit --write`."""

WEIGHTS = {
    "with_examples": {
        "bias": -7.945,
        "coverage": 3.888,
        "density": 7.684,
        "shop_talk": -18.348,
        "own_words": -1.304,
        "phrases": 1.343,
        "path": 8.71,
        "other_path": -1.375,
        "lead": 1.592,
        "rivals": -1.113,
        "length": 0.747,
        "small_store": -0.689,
        "large_store": -0.242,
    },
    "without_examples": {
        "bias": -3.531,
        "coverage": 2.541,
        "density": 10.596,
        "shop_talk": -6.196,
        "own_words": -0.48,
        "phrases": 1.631,
        "path": 7.563,
        "other_path": -1.944,
        "note_size": -0.851,
        "lead": 0.603,
        "rivals": -0.572,
        "length": 0.528,
        "small_store": -0.199,
        "large_store": 0.0,
    },
}
THRESHOLDS = {
    "with_examples": 0.44,
    "without_examples": 0.34,
}
