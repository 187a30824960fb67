"""What the models of Assay and of PyTorch have in common, besides the convolutional networks."""

from scripts.benchmark.networks import IMAGE_SIZE

# Those of BERT-base.
LAYERS = 12
WIDTH = 768
HEADS = 12
HIDDEN = 3072
TOKENS = 128


def input_shape(model: str, batch: int) -> tuple[int, ...]:
    return (batch, TOKENS, WIDTH) if model == "encoder" else (batch, 3, IMAGE_SIZE, IMAGE_SIZE)
