"""The options that say which behaviour a swap is measured on."""

import csv

from ..use.question import usual_prompt
from .form import Form
from .options import ViewOptions, option


class BehaviourOptions(ViewOptions):
    prompt: str = option("Prompt", "The text that each example goes into, at {word}. Write \\n for a new line.")
    answers: str = option(
        "Answers", "Optional: fur, feathers. Two continuations to compare, one for each concept. Without them, each "
        "concept's other examples stand for it.",
    )  # fmt: skip

    @staticmethod
    def offer_prompt(form: Form, by_name: bool = False) -> None:
        form.default("prompt", usual_prompt(form.study.project, by_name).replace("\n", "\\n"))

    def typed_prompt(self) -> str:
        return self.prompt.replace("\\n", "\n")

    def listed_answers(self) -> list[str]:
        """Double quotes protect an answer that holds a comma."""
        rows = csv.reader(self.answers.splitlines(keepends=True), skipinitialspace=True)
        return [answer.strip() for row in rows for answer in row]
