"""How each member of a blend did on held-out rows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from infolens.core.units import nats_per
from infolens.evaluation.engine import HeldOut
from infolens.evaluation.intervals import Estimate
from infolens.evaluation.metrics import Metric
from infolens.models.tabular import Blend


@dataclass(frozen=True)
class MemberResult:
    """A member's `weight` in the blend, and its own `information` in bits and its `metrics`."""

    name: str
    weight: float
    information: Estimate
    metrics: Mapping[str, Metric]


def member_results(blend: Blend, held_out: HeldOut) -> tuple[MemberResult, ...]:
    """The members behind the `held_out` predictions of a `blend`, best first."""
    weights, labels, results = held_out.calibration().weights, held_out.target, []
    assert weights is not None
    for at, name in enumerate(blend.members):
        outputs = held_out.outputs[..., at]
        calibrated = labels.calibrated(outputs, held_out.baseline)
        alone = replace(held_out, predictions=calibrated, uncalibrated=outputs, outputs=outputs)
        information = alone.information / nats_per("bits")
        results.append(MemberResult(name, float(weights[at]), information, alone.metrics))
    return tuple(sorted(results, key=lambda result: -result.information.value))
