"""Markdown, HTML and Word."""

import io

import docx
import pytest
from docx.oxml import OxmlElement
from hypothesis import given
from hypothesis import strategies as st

from tgcm_tf import InputError, TgcmWarning
from tgcm_tf.cli import main
from tgcm_tf.corpus import read_records
from tgcm_tf.corpus.markdown import rewrite

TEA = ["Ana came home cold.", "She made tea & toast.", "It helped."]
STEPS = ["Boil the water", "Warm the pot. Dry it.", "Pour"]
INNER = ["Find a cloth", "Wipe"]
EXPECTED = [TEA, STEPS, INNER, ["The cat slept.", "Nobody woke it."]]

MARKDOWN = """---
title: Not this. Nor this.
---
# Tea

Ana came home **cold.** She made [tea](https://example.org/a.B "Hot. Sweet.") &amp;
`toast`.[^1] *It helped.*

![A pot. Steaming.](pot.png)

9. Boil the water
10. Warm the pot. Dry it.
    - Find a cloth
    - Wipe
11. Pour

```
Not this. Nor this.
```

| Not this. | Nor this. |
|---|---|
| No. | No. |

> *The cat slept.
> Nobody woke it.*

[^1]: Not this. Nor this.
"""
HTML = """<!DOCTYPE html><title>No.</title><style>p { color: red }</style>
<nav><ul><li>Home<li>About</ul></nav><h1>Tea</h1>
<p>Ana came home <b>cold.</b> She made <a href="a.B">tea</a> &amp;
toast.<!-- No. --><br>It helped.<script>no("Not this.")</script>
<ol><li>Boil the water<li><p>Warm the pot.<p>Dry it.
<ul><li>Find a cloth<li>Wipe</ul><li>Pour</ol>
<pre>Not this.</pre><table><tr><td><p>Nor this.</table><p hidden>No.</p>
<div>The cat slept. Nobody woke it.</div>
"""


def found(path):
    return [(record.sentences, int(record.where.split()[-1])) for record in read_records(path)]


@pytest.mark.parametrize("name", ["a.md", "pasted"])
def test_markdown(save, name):
    assert found(save(MARKDOWN, name)) == list(zip(EXPECTED, [6, 11, 13, 25], strict=True))


@pytest.mark.parametrize("name", ["a.html", "pasted"])
def test_html(save, name):
    assert found(save(HTML, name)) == list(zip(EXPECTED, [3, 5, 6, 8], strict=True))


def test_two_breaks_part_paragraphs(read):
    assert read("<body>It rained. We left.<br>\n<br>It cleared.", "a.htm") == [
        ["It rained.", "We left."],
        ["It cleared."],
    ]


def test_word(save):
    document = docx.Document()
    document.add_heading("Not this.")
    paragraph = document.add_paragraph(f"{TEA[0]} ")
    for change, text in ("w:ins", f"{TEA[1]} "), ("w:del", "Nor this. "):
        paragraph._p.append(tracked := OxmlElement(change))
        tracked.append(paragraph.add_run(text)._r)
    paragraph.add_run(TEA[2]).bold = True
    for text in (*STEPS[:2], *INNER, STEPS[2]):
        item = document.add_paragraph(text, "List Number")
        item._p.get_or_add_pPr().get_or_add_numPr().get_or_add_ilvl().val = int(text in INNER)
    document.add_table(1, 1).cell(0, 0).text = "Not this."
    document.add_paragraph("Figure 1. Nor this.", "Caption")
    document.add_paragraph(" ".join(EXPECTED[3]))
    document.save(file := io.BytesIO())
    assert found(save(file.getvalue(), "a.docx")) == list(zip(EXPECTED, [2, 3, 5, 9], strict=True))


def backwards(path):
    return rewrite([(record, list(range(len(record.sentences)))[::-1]) for record in read_records(path)])


def test_a_new_order_keeps_the_markup(save):
    lines = MARKDOWN.split("\n")
    lines[5:7] = [
        '*It helped.* She made [tea](https://example.org/a.B "Hot. Sweet.") &amp;',
        "`toast`.[^1] Ana came home **cold.**",
    ]
    lines[10:15] = ["9. Pour", "10. Warm the pot. Dry it.", "    - Wipe", "    - Find a cloth", "11. Boil the water"]
    lines[24:26] = ["> *Nobody woke it.*", "> *The cat slept.*"]
    assert backwards(save(MARKDOWN, "a.md")) == "\n".join(lines)


def test_markup_that_cannot_be_parted_stays_with_a_warning(save):
    text = "\n[It rained. We left.](a.html) It cleared.\n"
    with pytest.warns(TgcmWarning, match="line 2: left as it is"):
        assert backwards(save(text, "a.md")) == text


PARTS = [
    "It rained. ",
    "We left! ",
    "**",
    "*",
    "`",
    "[",
    "](a)",
    "\n",
    "\n\n",
    "\n- ",
    "\n  1. ",
    "\n> ",
    "  \n",
    "# ",
    "3. ",
]


@pytest.mark.filterwarnings("ignore::tgcm_tf.errors.TgcmWarning")
@given(st.lists(st.sampled_from(PARTS), max_size=25).map("".join))
def test_no_order_loses_a_word_or_a_line(save, text):
    text = f"It began.\n\n{text}"
    new = rewrite([(r, list(range(len(r.sentences)))[::-1]) for r in read_records(save(text, "a.md"), "markdown")])
    assert [new.count(part) for part in ("rained", "left", "\n")] == [
        text.count(part) for part in ("rained", "left", "\n")
    ]


def test_the_command_prints_the_document(save, capsys):
    text = "# Tea\n\n{} {}\n\n    code. More code.\n"
    sentences = "Ana came home **cold** and made tea.", "Soon she felt [better](a.html)."
    assert main(["order", str(save(text.format(*sentences[::-1]), "a.md"))]) == 0
    assert capsys.readouterr().out == text.format(*sentences)


def test_an_exam_in_a_markdown_file_is_read_as_one(save):
    (record,) = read_records(save("A. It rained.\nB. We left.\nC. It cleared.\n(a) ABC (b) CBA", "a.md"))
    assert (record.labels, record.options) == (["A", "B", "C"], {"a": "ABC", "b": "CBA"})


def test_a_document_past_the_limit_is_refused(read):
    with pytest.raises(InputError, match="over 10,000,000 characters"):
        read(("word " * 200_000 + "\n") * 11, "a.md")
