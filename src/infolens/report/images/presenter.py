"""What images add to a report: which way to model them, and in which representation."""

from dataclasses import dataclass
from typing import Any

from infolens.analysis.findings import Findings
from infolens.analysis.images.backbone_choice import DEFAULT_BACKBONES
from infolens.analysis.images.details import ImageDetails
from infolens.analysis.images.models import PretrainedModel, ScratchModel
from infolens.analysis.modelling import EvaluatedModel
from infolens.core.notes import joined
from infolens.core.options import option
from infolens.kinds.image.levels import describe_bands
from infolens.report.analysis.presenter import Presenter
from infolens.report.analysis.verdict import WITHOUT_A_MODEL
from infolens.report.commands import analysis_again
from infolens.report.document import Answers, Code, Section, Verdict
from infolens.report.images.audit import audit_sections
from infolens.report.images.models import backbones_json, comparison_section
from infolens.report.images.scratch import representations_json, scratch_sections
from infolens.report.images.ways import described, representations, way_to_go
from infolens.report.text import images_text, is_sample, number


@dataclass(frozen=True)
class ImagePresenter(Presenter):
    findings: Findings[ImageDetails]

    kind = "images"
    checked = "copies, conflicting labels and shortcuts"
    json_keys = ("score", "backbones", "recommended", "representations")

    @property
    def _details(self) -> ImageDetails:
        return self.findings.details

    @property
    def _model(self) -> EvaluatedModel | None:
        return None if self.findings.headline is None else self.findings.headline.model

    def extent(self) -> str:
        height, width, channels = self._details.shape
        # Backbones see another size than networks from scratch, and the notes tell both.
        size = "" if self._details.models.pretrained else f" (at {height}×{width} pixels)"
        return (
            f"{images_text(len(self.findings.target), self.findings.notes)}{size}, "
            f"{'' if channels == 1 else 'in '}{describe_bands(channels)}"
        )

    def advice(self) -> str:
        if isinstance(model := self._model, PretrainedModel):
            return (
                f"{'Use a frozen' if model.mode == 'frozen' else 'Fine-tune a'} pretrained network."
            )
        comparison = self._details.comparison
        if all(ranking.recommended == "rgb" for ranking in comparison.rankings.values()):
            return "Keep the plain pixels, and train from scratch."
        return f"From scratch, {representations(comparison)}."

    def input(self) -> str:
        return way_to_go(self._details, self.scores)

    def caveats(self) -> list[str]:
        if self._details.lacks_backbones:
            return [
                "No pretrained backbone could be loaded, so this is a from-scratch figure, and on "
                "photographs it is probably far too low."
            ]
        if not self._details.models.pretrained:
            return [
                "This is a from-scratch figure, and a pretrained network often does far better."
            ]
        return []

    def prerequisite(self) -> str:
        return (
            "Run the analysis again with a pretrained network. That needs the extra named "
            "pretrained, and the internet for the first download."
        ) * self._details.lacks_backbones

    def training_step(self) -> tuple[str, Code | None]:
        if not isinstance(model := self._model, ScratchModel):
            return super().training_step()
        candidate = self._details.comparison.recommended(model.family)
        step = f"train a {model.family} model on {candidate} in full."
        if not self._details.models.pretrained:
            step = f"run again with {_a_backbone()}, if you may use one. If not, {step}"
        return step, None

    def step_without_signal(self) -> str:
        more = f" ({option('max_samples')})" if is_sample(self.findings.notes) else ""
        step = (
            f"If the labels are right, run again with more examples{more}, "
            f"more detail ({option('size')}) or longer training ({option('effort')})."
        )
        if not self._details.models.pretrained:
            step += f" On photographs, first try {_a_backbone()}."
        return step

    def verdict_without_model(self) -> Verdict:
        findings, rankings = self.findings, self._details.comparison.rankings
        recommended = rankings[self._details.best_family].recommended
        leaders = [
            name if name == recommended else described(name)
            for name in dict.fromkeys(ranking.best.name for ranking in rankings.values())
        ]
        share = f"or {findings.share:.0%} of all there is to know about a label"
        if not findings.target.discrete:
            share = f"which would remove {findings.share:.0%} of the baseline's error"
        again = {name: value for name, value in self.options.items() if name != "score"}
        answers = Answers(
            quality=f"Better than the baseline. {WITHOUT_A_MODEL} It is "
            f"{number(findings.information.value)} bits, {share}. That "
            "is not an accuracy, and a trained network usually gets far more.",
            trust="The estimate shows that there is something to learn, but not how much.",
            input=f"Start with {described(recommended)}. OMI, a quick score of how easy each form "
            f"of the images is to learn from, favours {joined(leaders)}, but it is a weak guide to "
            "training.",
            fixes="Wrong labels cannot be found without training a model.",
            next_step=f"For a model's real figure, run again without {option('score')}. That "
            "needs the extra named torch or pretrained.",
            command=Code(analysis_again(again)),
        )
        headline = "The task is learnable, but no model was trained to tell how well."
        return Verdict(headline, tone="caution", answers=answers)

    def main_sections(self) -> list[Section]:
        details = self._details
        compared = [comparison_section(details, self.scores)] if details.models.pretrained else []
        return [*audit_sections(details.evidence), *compared]

    def further_sections(self) -> list[Section]:
        return scratch_sections(self.findings, folded=isinstance(self._model, PretrainedModel))

    def usage(self) -> list[Code]:
        details = self._details
        if isinstance(self._model, PretrainedModel):
            return []
        recommended = details.comparison.recommended(details.best_family)
        if recommended not in details.built_in:
            return []
        name = details.built_in[recommended]
        line = f'represent = il.make_representation("{name}").fit(training_images).to_torch()'
        caption = (
            f"This PyTorch module puts {recommended}, the advice for {details.best_family}, in "
            "front of your own network. It takes (n, channels, height, width) batches."
        )
        return [Code(line, caption)]

    def json(self) -> dict[str, Any]:
        comparison = self._details.comparison
        return {
            "score": comparison.score,
            "backbones": backbones_json(self._details.models),
            "recommended": {name: each.recommended for name, each in comparison.rankings.items()},
            "representations": representations_json(comparison),
        }

    def task_json(self) -> dict[str, Any]:
        return {"image_shape": self._details.shape}


def _a_backbone() -> str:
    return f"a pretrained network ({option('backbones', [DEFAULT_BACKBONES[-1]])})"
