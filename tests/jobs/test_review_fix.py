"""A finding's span, and `--fix` and `--diff`."""

import gzip
import io
import subprocess
from pathlib import Path

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tgcm_tf
from numbered import Numbered, steps
from office import run, word_file
from tgcm_tf.cli import main
from tgcm_tf.corpus.choices import Choices
from tgcm_tf.corpus.markup.word_text import W
from tgcm_tf.corpus.text.lines import Text
from tgcm_tf.jobs.review.mending import mend
from tgcm_tf.jobs.review.passages import read_draft

ONE, TWO, THREE, FOUR, COPPER = steps(1, 2, 3, 4, -7)
LONE = "Copper prices fell sharply against the dollar yesterday."
LINKED = "This is *step 2* of [the `plan`](http://a.b/Step.One?x=1)."

pytestmark = pytest.mark.usefixtures("numbered")

# A file's name, its text with the stray as @, and the stray's source.
SPANS = [
    ("a.md", f"# 📚 Plan\n\n> 1. 📚 {ONE}\n>    {LINKED} @ {THREE}\n", "**Copper** fell\n>    by [7](x.md) points."),
    ("a.md", f"| A | B |\n|---|---|\n| This is | {ONE} {TWO} @ {THREE}|\n", "`Copper` fell by 7 points."),
    ("a.md", f"```{{note}}\n{ONE} {TWO}\n@ {THREE}\n```\n", COPPER),
    (
        "a.html",
        f'<p title="Copper fell">{ONE}\n{TWO} @ {THREE}</p>',
        '<a href="#a b">Copper</a> fell by 7 <b>points.</b>',
    ),
    ("a.html", f"<p>{ONE}</p><hr><h2>Plan</h2><p>{ONE} {TWO} {THREE} @</p>", "&ldquo;Copper fell by 7 points.&rdquo;"),
    ("a.txt", f"Plan\n\n{ONE} {TWO} @ {THREE}\n", "(Copper fell by 7 points.)"),
    ("a.rst", f"Plan\n====\n\n- {ONE}\n  {TWO} @\n  {THREE}\n", "**Copper** fell by :ref:`7 <seven>` points."),
    (
        "a.tex",
        f"\\section{{Plan}}\n{ONE}\\footnote{{See\nit.}} {TWO}\n@\n{THREE}\n",
        "\\emph{Copper} fell by $7$ points~\\cite{a}.",
    ),
]


@pytest.mark.parametrize(("name", "text", "stray"), SPANS)
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_the_span_is_the_sentences_source_and_fix_removes_only_that(name, text, stray, end, save, capsys):
    path = save("\ufeff" + (whole := text.replace("@", stray)).replace("\n", end), name)
    (finding,) = tgcm_tf.review(path, model=Numbered())
    span, lines = finding.span, whole.split("\n")
    lines[span.end_line - 1] = lines[span.end_line - 1][: span.end_column - 1]
    assert "\n".join(lines[span.line - 1 : span.end_line])[span.column - 1 :] == stray
    assert main(["review", str(path), "--fix"]) == 0
    mended = text.replace(" @", "").replace("\n@ ", "\n").replace("\n@\n", "\n")
    assert path.read_bytes().decode() == "\ufeff" + mended.replace("\n", end)
    assert f"{name}:{span.line}: removed: {' '.join(stray.split())}\n" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"{FOUR} {ONE}\n{COPPER} {LINKED} {THREE} {THREE}", f"{ONE} {LINKED}\n{THREE} {FOUR}"),
        (f"> {THREE}\n> {ONE}\n> {LINKED}\n", f"> {ONE}\n> {LINKED}\n> {THREE}\n"),
        (f"{ONE} {TWO}\n\n{LONE}\n\n{THREE} {FOUR}\n", f"{ONE} {TWO}\n\n{THREE} {FOUR}\n"),
        (f"{ONE} {TWO}\n\n{ONE}\n{TWO}\n", f"{ONE} {TWO}\n"),
        (f"<p>{ONE} {TWO}</p>\n<p>{LONE}</p>\n<p>{FOUR} {THREE}</p>", f"<p>{ONE} {TWO}</p>\n<p>{THREE} {FOUR}</p>"),
    ],
)
def test_all_of_a_paragraphs_findings_give_one_mended_paragraph(before, after, save):
    assert main(["review", str(path := save(before, "a.md")), "--fix"]) == 0
    assert path.read_text() == after


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", f"{ONE} *{TWO} {COPPER}* {THREE}"),
        ("a.md", f"{ONE} [{TWO} {COPPER}](a.md) {THREE}"),
        ("a.md", f"{ONE} {{% if a %}}{COPPER} {TWO}{{% endif %}} {THREE}"),
        ("a.md", f"{ONE} {TWO} {THREE}<br>{COPPER}"),
        ("a.md", f"{COPPER} # {ONE} {TWO} {THREE}"),
        ("a.md", f"> {ONE} {TWO}\n>\n> {LONE}\n"),
        ("a.html", f"<p>{ONE} <b>{TWO} {COPPER}</b> {THREE}</p>"),
        ("a.html", f"<p>{ONE} {TWO} {COPPER} <img src='a.png'> {THREE}</p>"),
        ("a.rst", f"{ONE} **{TWO} {COPPER}** {THREE}"),
        ("a.tex", f"{ONE} \\emph{{{TWO} {COPPER}}} {THREE}"),
        ("a.jsonl", f'["{ONE}", "{TWO}", "{COPPER}", "{THREE}"]'),
    ],
)
def test_a_fix_that_would_break_markup_is_reported_and_not_made(name, text, save, capsys):
    assert main(["review", str(path := save(text, name)), "--fix"]) == 1
    assert path.read_text() == text
    assert "left as it is" in capsys.readouterr().err


@given(
    st.permutations([1, 2, 3, 4, 4, -7, -8]),
    st.lists(st.sampled_from([" ", "  ", "\n"]), min_size=6, max_size=6),
    st.data(),
)
def test_any_choice_of_findings_loses_no_sentence_that_is_not_reported(numbers, gaps, data):
    sentences = steps(*numbers)
    text = "# Plan\n\n" + "".join(map(str.__add__, sentences, [*gaps, "\n\n    code\n"]))
    found = tgcm_tf.review(text=text, model=Numbered())
    chosen = [each for each in found if data.draw(st.booleans())]
    draft = read_draft(Text(text), Choices())
    mended, removed, left = mend(draft, draft.document.source, chosen)
    (kept,) = read_draft(Text(mended), Choices()).passages
    assert (left, mended[:8], mended[-11:]) == ([], text[:8], text[-11:])
    assert sorted([*kept.sentences, *(sentence for _, sentence in removed)]) == sorted(sentences)
    assert len(removed) == sum(each.kind != "order" for each in chosen)


def test_diff_writes_nothing_and_applies_to_give_what_fix_writes(save, tmp_path, monkeypatch, capfdbinary):
    monkeypatch.chdir(tmp_path)
    content = f"# Café\r\n\r\n{TWO} {ONE} {THREE}\r\n\r\n{ONE[:-1]} too. {COPPER} {FOUR}".encode("cp1252")
    patched, fixed = save(content, "a.md"), save(content, "b.md")
    assert main(["review", "a.md", "--diff", "--encoding", "cp1252"]) == 1
    assert patched.read_bytes() == content
    subprocess.run(["git", "apply", "-p0"], input=capfdbinary.readouterr().out, check=True, capture_output=True)
    assert main(["review", "b.md", "--fix", "--encoding", "cp1252"]) == 0
    assert patched.read_bytes() == fixed.read_bytes() != content


def test_what_cannot_be_written_back_is_an_error(save, capsys):
    text = f"{ONE} {TWO} {COPPER} {THREE}"
    packed, locked = save(content := gzip.compress(text.encode()), "a.md.gz"), save(text, "b.md")
    locked.chmod(0o444)
    assert [main(["review", str(each), "--fix"]) for each in (packed, locked, "-")] == [2, 2, 2]
    assert (packed.read_bytes(), locked.read_text()) == (content, text)
    assert "removed" not in capsys.readouterr().err


def commented_text(path):
    """The text of the body inside each comment's range, and of the comments."""
    document, inside, texts = docx.Document(path), False, []
    for element in document.element.body.iter(f"{W}commentRangeStart", f"{W}commentRangeEnd", f"{W}t"):
        if element.tag != f"{W}t":
            texts += [""] * (inside := element.tag.endswith("Start"))
        elif inside:
            texts[-1] += element.text
    return texts, [each.text for each in document.comments]


def test_a_word_file_gets_a_copy_with_comments_at_the_sentences(save, tmp_path, capsys):
    body = f"<w:p>{run(f'{ONE} {TWO} Copper ')}{run(f'fell by 7 points. {THREE}', '<w:b/>')}</w:p>"
    body += f"<w:tbl><w:tr><w:tc><w:p>{run(f'{ONE} {TWO} {FOUR} {THREE}')}</w:p></w:tc></w:tr></w:tbl>"
    path, copy = save(content := word_file(body), "a.docx"), tmp_path / "a.review.docx"
    assert main(["review", str(tmp_path), "--fix"]) == 1
    marked, comments = commented_text(copy)
    assert (marked, path.read_bytes()) == ([COPPER, THREE], content)
    assert [each.partition(" (")[0] for each in comments] == ["May not belong", "May be out of place"]
    before, after = (docx.Document(io.BytesIO(Path(each).read_bytes())).paragraphs[0] for each in (path, copy))
    assert after.text == before.text
    assert "".join(each.text for each in after.runs if each.bold) == f"fell by 7 points. {THREE}"
    capsys.readouterr()
    assert main(["review", str(tmp_path), "--fix"]) == 2
    assert "may hold your edits" in capsys.readouterr().err
    assert main(["review", str(tmp_path), "--fix", "--force"]) == 1
    assert sorted(each.name for each in tmp_path.iterdir()) == ["a.docx", "a.review.docx"]
