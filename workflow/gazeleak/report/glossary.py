"""The terms of resources/glossary.md, handed out where a page first uses each."""

import re
from collections.abc import Iterable

from gazeleak.config.home import HOME


class Glossary:
    def __init__(self) -> None:
        text = (HOME / "resources" / "glossary.md").read_text(encoding="utf-8")
        self.terms = dict(re.findall(r"^\| (.+?) \| (.+) \|$", text, re.MULTILINE)[1:])
        self.explained: dict[str, str] = {}

    def first_met(self, texts: Iterable[str]) -> dict[str, str]:
        """The terms in these texts that no earlier call has explained, with their meanings."""
        text = " ".join(texts).replace("_", " ")
        found = {
            term: meaning
            for term, meaning in self.terms.items()
            if term not in self.explained and re.search(_pattern(term), text, re.IGNORECASE)
        }
        self.explained |= found
        return found


def _pattern(term: str) -> str:
    """A term may have a second form in brackets, and may be met in the plural."""
    forms = re.findall(r"[^()]+", term)
    return rf"\b(?:{'|'.join(re.sub('[ -]', '[ -]', form.strip()) for form in forms)})s?\b"
