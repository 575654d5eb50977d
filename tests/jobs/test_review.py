import io
import json
import re
from pathlib import Path

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import html

import tgcm_tf
from numbered import Numbered, steps
from office import run, word_file
from tgcm_tf import InputError
from tgcm_tf.cli import main
from tgcm_tf.corpus.choices import Choices
from tgcm_tf.corpus.text.lines import Text
from tgcm_tf.jobs.review.diagnosis import Examiner
from tgcm_tf.jobs.review.findings import order_finding
from tgcm_tf.jobs.review.moves import combined, moved
from tgcm_tf.jobs.review.passages import read_draft
from tgcm_tf.jobs.review.reviewer import Reviewer, parts

SOUND, STRAY, MOVED = (" ".join(steps(*each)) for each in ((11, 12, 13, 14), (1, 2, -7, 3), (5, 8, 6, 7)))
SUMMARY = "checked 1 paragraph in 1 file: 0 findings. Skipped: nothing."
QUEEN, WORKERS = "The queen lays all of the eggs in spring.", "Workers feed the young and guard the hive."
LONE = "Copper prices fell sharply against the dollar yesterday."

pytestmark = pytest.mark.usefixtures("numbered")


def review(path=None, **options):
    return tgcm_tf.review(path, model=Numbered(), **options)


def draft(text):
    return read_draft(Text(text), Choices())


def places(findings):
    return [(finding.line, finding.kind) for finding in findings]


def test_each_fault_is_named_and_mended():
    stray, order = review(text=f"{SOUND}\n\n{STRAY}\n\n{MOVED}\n")
    assert (stray.line, stray.kind, stray.index, stray.sentence) == (3, "stray", 2, *steps(-7))
    assert stray.mended == steps(1, 2, 3)
    assert (order.line, order.kind, order.sentence, order.suggestion) == (5, "order", *steps(8), "Move it to the end.")
    assert order.mended == steps(5, 6, 7, 8)


def test_a_stray_does_not_hide_another_fault():
    found = review(text=" ".join(steps(2, -7, 3, 4, -8, 5)))
    assert sorted(each.sentence for each in found) == steps(-7, -8)


@given(st.integers(2, 7).flatmap(lambda count: st.permutations(range(count))).filter(moved))
def test_the_suggested_moves_are_the_fewest_and_give_the_order(order):
    sentences = steps(*range(len(order)))
    finding = order_finding(draft(" ".join(sentences)).passages[0], list(range(len(order))), {tuple(order): 0.0}, 0.9)
    moves, result = finding.suggestion.removeprefix("Move ")[:-1].split(", then "), list(sentences)
    for move in moves:
        what, where = re.fullmatch(r'(it|".*?") (.*)', move).groups()
        result.remove(sentence := finding.sentence if what == "it" else what[1:-1])
        ends = {"to the start": 0, "to the end": len(result)}
        result.insert(ends[where] if where in ends else result.index(where[7:-1]) + 1, sentence)
    assert combined([finding.order], len(order)) == finding.order
    assert result == finding.mended == [sentences[index] for index in order]
    kept = ([index for place, index in enumerate(order) if mask >> place & 1] for mask in range(2 ** len(order)))
    assert len(moves) == len(order) - max(len(each) for each in kept if each == sorted(each))


def test_a_paragraph_past_the_models_limit_is_read_in_parts():
    numbers = list(range(250))
    assert review(text=" ".join(steps(*numbers))) == []
    numbers[100:102], numbers[201:201] = [101, 100], [-5]
    order, stray = review(text=" ".join(steps(*numbers)))
    assert (order.kind, order.index, stray.kind, stray.index) == ("order", 101, "stray", 201)
    assert order.mended[:201] == steps(*range(201))


@given(st.integers(2, 400))
def test_every_two_neighbours_share_a_part(count):
    assert {index for part in parts(range(count)) for index in part[:-1]} == set(range(count - 1))
    assert max(map(len, parts(range(count)))) <= 12


@pytest.mark.parametrize("place", range(1, 19))
def test_a_fault_where_parts_overlap_is_reported_once(place):
    numbers = list(range(20))
    numbers[place - 1], numbers[place] = place, place - 1
    assert len(review(text=" ".join(steps(*numbers)))) == 1
    assert len(review(text=" ".join(steps(*range(place), -3, *range(place, 20))))) == 1


def test_the_judge_reads_only_what_the_screen_suspects_and_has_the_last_word():
    judge, text = Numbered(sure=0), "\n\n".join(" ".join(steps(*each)) for each in ((4, 5, 6), (3, 1, 2)))
    reviewer = Reviewer(Examiner(Numbered), Examiner(lambda: judge))
    assert [each.findings for each in reviewer.review([draft(text)])] == [[], []]
    assert judge.read == [steps(3, 1, 2)]


def test_the_threshold_moves_what_is_reported():
    (finding,) = tgcm_tf.review(text=MOVED, model=Numbered(sure=1), threshold=0.01)
    assert tgcm_tf.review(text=MOVED, model=Numbered(sure=1), threshold=finding.confidence + 1e-6) == []


@pytest.mark.parametrize("above", ["# Copper", "## Why copper fell so far", "Copper lost points. It fell all week."])
def test_a_sentence_that_follows_from_its_heading_or_the_paragraph_before_is_no_stray(above):
    assert places(review(text=f"# Plan\n\n{above}\n\n{STRAY}")) == []
    assert places(review(text=f"# Plan\n\n{above}\n\n# Steps\n\n{STRAY}")) == [(7, "stray")]


@pytest.mark.parametrize("block", ["```\nx\n```", "$$\nx\n$$", "- One\n- Two"])
def test_a_first_sentence_that_points_back_to_code_or_a_list_stays(block):
    late_start = " ".join(steps(8, 5, 6, 7))
    assert review(text=f"# Plan\n\n{block}\n\n{late_start}") == []
    for text in late_start, f"{block}\n\n{late_start.replace('This is', 'Take')}", f"{block}\n\n{MOVED}":
        assert [each.index for each in review(text=f"# Plan\n\n{text}")] == [1 if MOVED in text else 0]


def test_a_last_sentence_that_runs_on_into_the_next_block_stays():
    assert review(text=f"# Plan\n\n{SOUND} Step 0 is\n\n$$\nx\n$$") == []
    assert places(review(text=f"# Plan\n\n{SOUND} Step 0 is done.")) == [(3, "order")]


def test_a_sentence_alone_is_a_stray_only_if_it_belongs_nowhere():
    (finding,) = review(text=f"# Plan\n\n{SOUND}\n\n{LONE}\n")
    assert (finding.line, finding.kind, finding.sentence, finding.mended) == (5, "stray", LONE, [])
    elsewhere = "# Markets\n\nCopper prices and the dollar fell yesterday"
    for text in (
        f"{SOUND}\n\n{LONE}\n\n{elsewhere}",
        f"{SOUND}\n\n- {LONE}",
        f"{SOUND}\n\n{LONE[:-1]} as follows.",
        LONE,
    ):
        assert review(text=f"# Plan\n\n{text}") == []


@pytest.mark.parametrize(
    ("text", "mended"),
    [
        (f"{QUEEN} {WORKERS} {QUEEN}", [QUEEN, WORKERS]),
        (f"{QUEEN} {WORKERS} Again, the queen lays all the eggs in spring.", [QUEEN, WORKERS]),
        (f"The queen lays all the eggs in spring. {WORKERS} {QUEEN}", [WORKERS, QUEEN]),
        (f"{QUEEN} It is so.\n\n{WORKERS} {QUEEN}", [WORKERS]),
        (f"{QUEEN} {WORKERS}\n\nIt is so.\n\n{QUEEN} {WORKERS}", []),
    ],
)
def test_of_two_copies_the_later_or_shorter_is_a_repeat(text, mended):
    found = review(text=text, format="markdown", threshold=0.5)
    assert [(each.kind, each.mended) for each in found] == [("repeat", mended)]


@pytest.mark.parametrize(
    "text",
    [
        "It is so. It is so.",
        f"{QUEEN} The queen never lays all of the eggs in spring.",
        f"{QUEEN} The queen lays all of the eggs in autumn.",
        "It returns the value of `a+b` at once. It returns the value of `a-b` at once.",
        f"{QUEEN} {WORKERS}\n\n```\nx\n```\n\n{QUEEN} {WORKERS}",
        f'=== "One"\n\n    {QUEEN}\n\n=== "Two"\n\n    {QUEEN}',
        f"| A | B |\n|---|---|\n| {QUEEN} {WORKERS} | {QUEEN} {WORKERS} |",
    ],
)
def test_parallel_wording_and_deliberate_copies_are_no_repeats(text):
    assert review(text=text, format="markdown", threshold=0.5) == []


MARKDOWN = f"""---
title: {MOVED}
---
# {MOVED}

{MOVED}

<!-- tgcm: ignore -->
{MOVED}

{MOVED} <!-- tgcm: ignore -->

<!-- tgcm: ignore --> {MOVED}

> {STRAY}

```
{MOVED}
```

- This is step 3.
- This is step 1.
- {MOVED}

<!-- tgcm: ignore -->

1. {MOVED}
2. {STRAY}

{SOUND} Step 0 is this:
"""
PAGE = f"""<!-- tgcm: ignore --><p>{MOVED}</p>
<p>{MOVED[:9]}<!-- a note -->{MOVED[9:]}</p>
<!-- tgcm: ignore -->
<div><p>{MOVED}</p><p>{STRAY}</p></div>
<ul><li>This is step 3.</li>
<li>{MOVED}</li></ul>
"""
PLAIN = f"{MOVED}\n\n# tgcm: ignore\n\n{MOVED}\n\n{STRAY}\n\n[tgcm: ignore] {MOVED}\n"


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.md", MARKDOWN, [(4, "order"), (6, "order"), (15, "stray"), (23, "order")]),
        ("a.html", PAGE, [(2, "order"), (4, "stray"), (6, "order")]),
        ("a.txt", PLAIN, [(1, "order"), (7, "stray")]),
    ],
)
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_places_and_silenced_paragraphs(name, text, expected, end, save):
    found = review(path := save(text.replace("\n", end), name))
    assert places(found) == expected
    assert {finding.file for finding in found} == {str(path)}


def test_a_word_file_numbers_its_paragraphs_and_a_comment_silences_one(save):
    document = docx.Document()
    document.add_heading("Plan")
    document.add_comment(document.add_paragraph(MOVED).runs, "tgcm: ignore")
    document.add_comment(document.add_paragraph(STRAY).runs, "Is this right?")
    document.save(file := io.BytesIO())
    assert places(review(save(file.getvalue(), "a.docx"))) == [(3, "stray")]


def test_the_labels_of_a_list_in_plain_text_are_no_sentences():
    assert review(text="".join(f"{label}. {each}\n" for label, each in zip("ABC", steps(2, 1, 3), strict=True))) == []


def test_what_is_not_prose_is_passed_over():
    assert review(text="flask 3\nnumpy 2\nscipy 1\n", format="lines") == []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "<div>\n@\n</div>"),
        ("a.md", "<details><summary>More</summary>\n@\n</details>"),
        ("a.md", "<div>\n\n    @\n\n</div>"),
        ("a.md", "!!! note\n\n\n    @"),
        ("a.md", "```{note}\n:class: wide\n@\n```"),
        ("a.md", "| Step |\n|---|\n| @ |"),
        ("a.md", "Text[^1]\n\n[^1]: @"),
        ("a.md", "<!-- tgcm: ignore -->\n```\nx\n```\n@"),
        ("a.md", "- Skip this. <!-- tgcm: ignore -->\n- @"),
        ("a.md", "@\n\na) Wear gloves.\nb) Use smoke.\nc) Work slowly."),
        ("a.md", "---\n\nNote: none.\n\n@\n\n---"),
        ("a.md", "---\nnote: none\n\n@\n\n---"),
        ("a.md", "::: @"),
        ("a.rst", "Plan\n====\n\n.. note::\n\n   @"),
        ("a.rst", ".. py:function:: plan(x)\n   :async:\n\n   .. versionadded:: 2\n\n      @"),
        ("a.tex", "\\section{Plan}\n% a note\n\\begin{itemize}\n\\item @\n\\end{itemize}"),
        ("a.txt", "    @\n\n## Next"),
        ("a.html", "<table><tr><td>One\n<td>@</table>"),
        ("a.html", "<!-- tgcm: ignore --><h1>Plan</h1>\n<footer>@</footer>"),
        ("a.txt", "Plan\n@\n- Wear gloves.\n- Use smoke.\n- Work slowly."),
        ("a.txt", "Q: Is it far?\nA: No.\n\n@"),
        ("a.txt", "Q: What happened?\nA: @"),
        ("a.txt", "id\ttext\n1\t@\n2\tNo."),
        ("pasted", "# 📚 Plan\n\n@\n\n- One\n- Two\n- Three"),
    ],
)
def test_prose_is_read_wherever_it_stands(name, text, save):
    (finding,) = review(save(text.replace("@", STRAY), name))
    assert (finding.line, finding.sentences) == (text.count("\n", 0, text.index("@")) + 1, steps(1, 2, -7, 3))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "$$\nx\n\n@\n\n$$\ny\n$$"),
        ("a.md", "<!-- A note\n\n@"),
        ("a.md", "<?php x\n\n@"),
        ("a.md", "```{note}\n" * 99 + "@"),
        ("a.html", "<p>One.<!-- a <p>@"),
        ("a.html", "<textarea><p>@"),
        ("a.tex", "\\begin{equation}\nx\n\n@"),
    ],
)
def test_prose_that_something_unclosed_swallows_is_an_error(name, text, save):
    with pytest.raises(InputError, match=r"closed|nested|not valid LaTeX"):
        review(save(text.replace("@", STRAY), name))


def test_words_tables_and_text_boxes_are_read(save):
    paragraph = f"<w:p>{run(MOVED)}</w:p>"
    box, table = (
        f"<w:txbxContent><w:p>{run(STRAY)}</w:p></w:txbxContent>",
        f"<w:tbl><w:tr><w:tc>{paragraph}</w:tc></w:tr></w:tbl>",
    )
    content = word_file(f"<w:p>{run(SOUND)}<w:r><w:pict>{box}</w:pict></w:r></w:p><w:p/>{table}")
    assert places(review(save(content, "a.docx"))) == [(1, "stray"), (2, "order")]


@pytest.mark.parametrize(
    "text", ['{"a": "One. Two."}\n{"a": 1}', "a,b\n1,2\n3,4,5", "flask==3.0\nnumpy>=2\n", "word\n" * 500, '[1,\n"']
)
def test_data_in_a_text_file_is_no_error(text, save):
    assert review(save(text)) == []


def test_a_folders_links_are_followed_and_what_cannot_be_read_is_an_error(save, tmp_path, capsys):
    save(SOUND, "elsewhere/a.mdx")
    save("", "docs/logo.png")
    (tmp_path / "docs/linked").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "elsewhere/back").symlink_to(tmp_path / "docs")
    assert main(["review", str(tmp_path / "docs")]) == 0
    assert capsys.readouterr().err == f"tgcm: {SUMMARY.replace('nothing', '1 of another file type')}\n"
    (tmp_path / "docs/loop").symlink_to("loop")
    save(SOUND, "docs/b.adoc")
    assert main(["review", str(tmp_path / "docs")]) == 2
    assert re.search(
        r"(?s)b\.adoc: is AsciiDoc.*loop: cannot be read.*checked 1 .* 2 unreadable", capsys.readouterr().err
    )


def test_a_folder_gives_its_documents_at_any_depth(save, tmp_path):
    for name in "b.md", "in/a.TXT", ".git/c.md", "node_modules/d.md", "e.py", "~$f.docx":
        save(MOVED, name)
    save("", "empty.md")
    assert [Path(each.file).relative_to(tmp_path).as_posix() for each in review(tmp_path)] == ["b.md", "in/a.TXT"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "either a path or text"),
        ({"path": "One.\nTwo."}, "pass text="),
        ({"path": "absent.md"}, "no such file"),
        ({"text": ["One."]}, "must be a string"),
        ({"text": "One.", "threshold": 80}, "below 1"),
        ({"text": "A \ud800."}, "not utf-8"),
    ],
)
def test_refusals(arguments, cause):
    with pytest.raises(InputError, match=cause):
        review(**arguments)


def test_the_command_is_silent_on_sound_text_and_goes_on_past_a_bad_file(save, capsys):
    sound, draft = save(SOUND, "sound.md"), save(content := f"# Plan\n\n{STRAY}\n", "draft.md")
    assert (main(["review", str(sound)]), *capsys.readouterr()) == (0, "", f"tgcm: {SUMMARY}\n")
    assert main(["review", str(draft)]) == 1
    assert re.match(rf"{re.escape(str(draft))}:3:57: stray \([\d.]+\): Copper fell", capsys.readouterr().out)
    assert main(["review", str(save(b"%PDF-1.7", "a.pdf")), str(draft), "--json"]) == 2
    out, err = capsys.readouterr()
    assert json.loads(out) == review(draft)[0].to_dict()
    assert "is a PDF" in err
    assert draft.read_text() == content


def test_the_page_marks_findings_keeps_text_as_text_and_replaces_no_input(save, tmp_path, capsys):
    draft = save(f"{SOUND}\n\n{STRAY.replace('points', '<script>points</script>')}\n", "<b>.txt")
    for _ in range(2):  # the second run must not review the first one's page
        assert main(["review", str(tmp_path), "--model", "bundled", "--out", str(tmp_path / "page.html")]) == 1
    page = html.parse(tmp_path / "page.html")
    assert page.xpath("//mark/text()") == ["Copper fell by 7 <script>points</script>."]
    assert (page.xpath("//script"), page.xpath("string(//h2)")) == ([], str(draft))
    assert SOUND in page.xpath("//p/text()")
    assert main(["review", str(tmp_path), "--out", str(draft)]) == 2
    assert "would overwrite" in capsys.readouterr().err
