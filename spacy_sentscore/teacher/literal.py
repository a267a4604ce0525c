"""SenTScore as published, on the plain Transformers forward pass: the reference for `search`."""

from collections.abc import Sequence

import numpy as np
import torch

from ..tagging.sbio import INSIDE, OUTSIDE, Analysis
from .teacher import Teacher


@torch.inference_mode()
def literal_search(teacher: Teacher, words: Sequence[str], beam_width: int = 1) -> list[Analysis]:
    """One full forward pass for every hypothesis and tag, with nothing cached or skipped."""
    model, form = teacher.model.eval(), teacher.format
    inputs = torch.tensor(form.encode_inputs([words]), device=model.device)
    (echoes,) = form.encode_echoes([words])
    others = [encoder.score([words], reduced=False)[0] for encoder in teacher.encoders]

    def score(tags: list[int]) -> float:
        target, _ = form.encode_target(np.array(tags), echoes)
        ids = inputs.new_tensor([target])
        if model.config.is_encoder_decoder:
            logits = model(input_ids=inputs, labels=ids).logits[0]
        else:
            logits = model(torch.cat([inputs, ids], dim=1)).logits[0, inputs.shape[1] - 1 :]
        log_probs = logits.log_softmax(dim=1)[range(len(target)), target]
        last_tag_and_sentinel = len(form.tag_pieces[tags[-1]]) + 1
        own = float(log_probs[-last_tag_and_sentinel:].sum())
        return float(np.mean([own, *(scores[len(tags) - 1, tags[-1]] for scores in others)]))

    beam: list[tuple[float, list[int], list[list[float]]]] = [(0.0, [], [])]
    for _ in words:
        extended = []
        for total, tags, vectors in beam:
            vector = [score([*tags, tag]) for tag in range(len(form.tag_pieces))]
            extended += [
                (total + vector[tag], [*tags, tag], [*vectors, vector])
                for tag in range(len(vector))
                if tag != INSIDE or (tags and tags[-1] != OUTSIDE)
            ]
        beam = sorted(extended, key=lambda hypothesis: -hypothesis[0])[:beam_width]
    return [Analysis(np.array(tags), np.array(vectors, np.float32)) for _, tags, vectors in beam]
