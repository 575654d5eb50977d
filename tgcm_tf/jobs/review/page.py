"""The HTML report of `tgcm review`, with each finding marked in the text. All of a document's text is escaped."""

from collections import defaultdict
from collections.abc import Sequence
from html import escape
from itertools import count

from tgcm_tf.core.files import StrPath, first_bytes
from tgcm_tf.jobs.review.findings import TITLES, Finding
from tgcm_tf.jobs.review.passages import Draft, Passage
from tgcm_tf.report.explanation import HTML_HEAD

_START = "<!DOCTYPE html><!-- tgcm review -->"
_STYLE = """
body { font: 16px/1.55 system-ui, sans-serif; color: #1b1f24; background: #fff; max-width: 46em; margin: auto;
  padding: 8px 16px; overflow-wrap: anywhere; }
h2 { font-size: 18px; border-bottom: 1px solid #d8dee4; margin-top: 32px; }
.passage { display: grid; grid-template-columns: 3em minmax(0, 1fr); color: #57606a; margin: 12px 0; }
.passage p { margin: 0; }
.line { font-size: 13px; line-height: 25px; }
.flagged { color: inherit; }
mark { background: #fff1b8; }
mark.stray, mark.repeat { background: #ffdcd7; }
aside { grid-column: 2; margin-top: 6px; padding: 4px 10px; background: #f6f8fa; border-left: 3px solid #57606a; }
"""


def is_review_page(path: StrPath) -> bool:
    """Whether `render_review` wrote it."""
    return first_bytes(path).startswith(_START.encode())


def render_review(reviewed: Sequence[tuple[Draft, list[Finding]]]) -> str:
    """A list of the findings, and then the text of each file that has any."""
    from tgcm_tf.jobs.review.mending import with_passages  # slow to import

    links, sections, numbers = [], [], count()
    for draft, found in reviewed:
        file, own = draft.document.name, defaultdict(list)
        for passage, finding in with_passages(draft, found):
            own[id(passage)].append(finding)
        passages = [(next(numbers), passage, own[id(passage)]) for passage in draft.passages]
        for number, passage, findings in passages:
            place = f'<a href="#p{number}"><bdi>{escape(file)}</bdi>:{passage.line}</a>'
            links += [f"<li>{place} {TITLES[finding.kind]}</li>\n" for finding in findings]
        if found:
            sections.append(f"<h2><bdi>{escape(file)}</bdi></h2>\n{''.join(_passage(*each) for each in passages)}")
    title = f"Review: {len(links) or 'no'} finding{'s' * (len(links) != 1)}"
    body = f"<h1>{title}</h1>\n<ol>\n{''.join(links)}</ol>\n{''.join(sections)}"
    head = f"{HTML_HEAD}<title>{title}</title>\n<style>{_STYLE}</style>\n</head>"
    page = f"{_START}\n{head}\n<body>\n{body}</body>\n</html>\n"
    return page.encode(errors="replace").decode()  # a file's name need not be valid Unicode


def _passage(number: int, passage: Passage, findings: list[Finding]) -> str:
    kinds = {finding.index: finding.kind for finding in findings}
    text = " ".join(
        f'<mark class="{kinds[index]}">{escape(sentence)}</mark>' if index in kinds else escape(sentence)
        for index, sentence in enumerate(passage.sentences)
    )
    notes = "".join(
        f"<aside><b>{TITLES[each.kind]}</b> ({each.confidence:.2f}). <bdi>{escape(each.suggestion)}</bdi></aside>"
        for each in sorted(findings, key=lambda each: each.index)
    )
    opening = (
        f'<div class="passage{" flagged" * bool(findings)}" id="p{number}"><span class="line">{passage.line}</span>'
    )
    return f'{opening}<p dir="auto">{text}</p>{notes}</div>\n'
