"""Finds the examples in the manual. docs/architecture.md has the conventions."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(
    r"(?:<!-- (?P<mark>needs|file): (?P<value>\S+)(?: -->)?\s+)?^```(?P<language>\w*)\n(?P<text>.*?)^```$",
    re.MULTILINE | re.DOTALL,
)
COMMAND = re.compile(r"^(?:\w+=\S+ )*(?:npx )?hop-inspector .*", re.MULTILINE)


@dataclass
class Example:
    is_cell: bool
    code: str
    needs: str | None
    output: str | None = None

    def is_shown_by(self, text):
        """Whether the text has the page's output in it, however that is spaced."""
        parts = " ".join((self.output or "").split()).split("…")
        return re.search(".*".join(map(re.escape, parts)), " ".join(text.split())) is not None


def pages():
    # The commands of installing.md change the user's Jupyter. e2e/install runs them.
    manual = [page for page in sorted(ROOT.glob("docs/*.md")) if page.name != "installing.md"]
    return [ROOT / "README.md", *manual, *sorted(ROOT.glob("examples/*/README.md"))]


def examples_of(page):
    examples = []
    for block in BLOCK.finditer(page.read_text(encoding="utf-8")):
        language, text, needs = block["language"], block["text"], block["value"]
        if block["mark"] == "file":
            continue
        if language == "ts":
            examples.append(Example(True, text, needs))
        elif language == "sh":
            examples += [Example(False, line, needs) for line in COMMAND.findall(text)]
        elif language == "text":
            if not examples or examples[-1].output:
                raise ValueError(f"{page.name} has an output without an example: {text}")
            examples[-1].output = text
    return examples
