"""File extensions, and the formats that they stand for. A file's content never overrules its extension."""

import re

from tgcm_tf.errors import InputError

MARKDOWN = ".md", ".markdown", ".mdown", ".mkd", ".mdx", ".qmd", ".rmd"
HTML = ".html", ".htm", ".xhtml"
BINARY = {".docx": "a Word file", ".xlsx": "an Excel file", ".parquet": "a Parquet file"}
# Markup that no reader knows. As plain text, its code and commands would be taken for sentences.
UNREAD_MARKUP = {
    ".adoc": "AsciiDoc",
    ".asciidoc": "AsciiDoc",
    ".org": "Org",
    ".textile": "Textile",
    ".mediawiki": "MediaWiki markup",
    ".typ": "Typst",
    ".ipynb": "a notebook",
}
# The documents that a review takes from a folder. It reports those that it cannot read.
DOCUMENTS = *MARKDOWN, *HTML, ".rst", ".tex", ".docx", ".txt"
UNREAD_DOCUMENTS = *UNREAD_MARKUP, ".doc", ".odt", ".rtf"

_FORMATS = {".csv": "csv", ".tsv": "csv", ".json": "json", ".jsonl": "jsonl", ".ndjson": "jsonl"}
_FORMATS |= dict.fromkeys(MARKDOWN, "markdown") | dict.fromkeys(HTML, "html") | {".rst": "rst", ".tex": "latex"}


def suffix_of(name: str) -> str:
    """The extension in lower case, without any `.gz`."""
    return found[1] if (found := re.search(r"(\.\w+?)(?:\.gz)?$", name.lower())) else ""


def format_of(name: str) -> str | None:
    """The text format that a name stands for, or None if it says nothing."""
    if markup := UNREAD_MARKUP.get(suffix := suffix_of(name)):
        advice = "Convert it to Markdown, or pass --format prose to take it as plain text."
        raise InputError(f"{name}: is {markup}, which is not read. {advice}")
    return _FORMATS.get(suffix)
