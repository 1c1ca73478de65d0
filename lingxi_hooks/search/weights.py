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
        "bias": -3.338,
        "coverage": 2.614,
        "density": 8.62,
        "own_words": -0.789,
        "phrases": 1.393,
        "path": 7.262,
        "pasted_path": 0.212,
        "other_path": -2.277,
        "note_share": 1.738,
        "note_size": -0.643,
        "lead": 0.687,
        "rivals": -0.653,
        "length": 0.311,
        "question": -0.843,
        "chore": -0.589,
        "small_store": -0.297,
        "large_store": 0.0,
    },
}
THRESHOLDS = {
    "with_examples": 0.26,
    "without_examples": 0.19,
}
