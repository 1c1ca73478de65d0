"""Written by `python -m benchmarks.fit --write`."""

WEIGHTS = {
    "with_examples": {
        "bias": -7.452,
        "coverage": 2.995,
        "density": 7.407,
        "own_words": -0.707,
        "phrases": 1.194,
        "path": 7.55,
        "pasted_path": 0.394,
        "other_path": -1.471,
        "lead": 2.083,
        "rivals": -1.015,
        "length": 0.617,
        "question": -0.686,
        "chore": -1.107,
        "small_store": -0.737,
        "large_store": -0.211,
    },
    "without_examples": {
        "bias": -5.64,
        "coverage": 1.767,
        "density": 9.7,
        "own_words": -0.081,
        "phrases": 1.366,
        "path": 6.514,
        "pasted_path": 0.214,
        "other_path": -2.312,
        "lead": 0.883,
        "rivals": 0.113,
        "length": 0.297,
        "question": -0.675,
        "chore": -0.734,
        "small_store": -0.184,
        "large_store": 0.0,
    },
}
THRESHOLDS = {
    "with_examples": 0.26,
    "without_examples": 0.22,
}
