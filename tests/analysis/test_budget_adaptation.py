"""The backbone that is fine-tuned to judge a budget."""

import numpy as np

from infolens.analysis.budget.adaptation import adapted
from infolens.analysis.budget.settings import Setting, grid
from infolens.api.loading import load_image_set
from infolens.backbones.backbone import load_backbone
from infolens.backbones.embedding import embed
from infolens.core.progress import silent
from infolens.studies.ranking.problems import image_problem


def test_a_copy_learns_and_never_sees_a_held_out_image(tiny_backbone):
    rng, backbone = np.random.default_rng(0), load_backbone(tiny_backbone)
    images, labels = rng.integers(256, size=(30, 16, 16, 3), dtype=np.uint8), rng.normal(size=30)
    problem, settings = (
        image_problem(load_image_set(images, target=labels)),
        grid(Setting(16, True, None)),
    )

    def embeddings_after_tuning_on(some):
        source = load_image_set(some, target=labels).source
        return embed(adapted(backbone, source, problem, settings, "cpu", 0, silent), images)

    before, tuned = embed(backbone, images), embeddings_after_tuning_on(images)
    assert not np.allclose(tuned, before)
    assert np.array_equal(embed(backbone, images), before)
    changed = images.copy()
    changed[problem.held_out] //= 2
    assert np.array_equal(embeddings_after_tuning_on(changed), tuned)
