import gzip
import json
import textwrap

import pytest

from tgcm_tf import InputError, TgcmWarning, read_paragraphs, split_sentences
from tgcm_tf.corpus import read_running_text

PARAGRAPHS = [
    ["Ana came home cold from the café.", "Dr. Lee had made tea for her.", "She drank it by the stove."],
    ["The ferry left at 5 p.m. on Friday.", "Nobody on the pier waved."],
]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Some models, e.g. BERT, are large.", "Others, i.e. The Small Ones, are not."],
        ["Oh et al. (2019) use topics.", "Cui et al. do not.", "We follow Yin et al.", "They use graphs."],
        ["Dr. He met Mrs. Jones and Prof. Lee.", "Nobody came."],
        ["It opens at 9 a.m. on Monday and shuts at 5 p.m.", "A guard stays."],
        ["We met at 3 p.m. Tuesday in the U.S. Senate.", "It rained."],
        ["J. R. R. Tolkien wrote to A. A. Milne.", "He chose plan B.", "It failed."],
        ["Tau rose by 0.03 to 0.75.", "Training cost $1.50 in 2019.", "See Fig. 2 and Eq. 6."],
        ['She asked, "Why?"', "He left!", "Was it late?"],
    ],
)
def test_sentence_splitting(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


LAYOUTS = {
    "sentences": "\n".join(json.dumps({"sentences": p}) for p in PARAGRAPHS),
    "text": "\n\n".join(json.dumps({"text": " ".join(p)}) for p in PARAGRAPHS),
    "lists": "\n".join(map(json.dumps, PARAGRAPHS)),
    "lines": "\n\n".join(map("\n".join, PARAGRAPHS)),
    "prose": "\n\n".join(map(" ".join, PARAGRAPHS)),
    "wrapped": "\n\n".join(textwrap.fill(" ".join(p), 45) for p in PARAGRAPHS),
    "paragraphs": "\n".join(map(" ".join, PARAGRAPHS)),
}
PACKINGS = {
    "plain": str.encode,
    "gzip": lambda text: gzip.compress(text.encode()),
    "windows": lambda text: f"\n{text}\n".replace("\n", "\r\n").encode("utf-8-sig"),
}


@pytest.fixture
def read(tmp_path):
    def write_and_read(content, name="input.txt", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_paragraphs(tmp_path / name, **options)

    return write_and_read


@pytest.mark.parametrize("packing", PACKINGS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_is_told_apart(read, layout, packing):
    assert read(PACKINGS[packing](LAYOUTS[layout])) == PARAGRAPHS


def test_a_double_spaced_list_is_one_paragraph_with_a_warning(read):
    text = "\n\n".join(PARAGRAPHS[0])
    with pytest.warns(TgcmWarning, match="double-spaced"):
        assert read(text) == PARAGRAPHS[:1]
    assert read(text, format="lines") == [[sentence] for sentence in PARAGRAPHS[0]]


def test_mostly_single_sentences_between_blank_lines_warn(read):
    with pytest.warns(TgcmWarning, match="most of one sentence"):
        assert read("It rained.\n\nWe left. They stayed.\n\nIt cleared.")[1] == ["We left.", "They stayed."]


def test_lists_without_full_stops_or_with_brackets_stay_lines(read):
    assert read("mix the flour\nbake it\nserve") == [["mix the flour", "bake it", "serve"]]
    assert read("[1] It rained.\n[2] We left.") == [["[1] It rained.", "[2] We left."]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n \n", ": there is no text"),
        ('["Fine."]\n{"sentences": ["Cut', ", line 2: not valid JSON"),
        ('{"title": "No sentences"}', ", line 1: expected"),
        ('{"sentences": "Prose."}', ', line 1: "sentences" must be a list'),
        ('["Fine.", null]', ", line 1: sentence 2 is NoneType"),
        ("[" * 100_000, ", line 1: not valid JSON"),
        ("Fine.\nGood.\n\n" + "Word.\n" * 101, ", line 4: more than 100 sentences"),
        ("x" * 8_000_000, ", line 1: the paragraph is larger"),
        (b"Fine.\nCaf\xe9.", ", line 2: not UTF-8"),
        ("Fine.".encode("utf-16-le"), ", line 1: has NUL bytes"),
        (gzip.compress(b"Fine.")[:-4], ": cannot be read"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_bad_files_name_the_file_line_and_cause(read, content, message):
    with pytest.raises(InputError, match=f"input.txt{message}"):
        read(content)


def test_a_table_is_not_misread_as_text(read):
    with pytest.raises(InputError, match="tables are not supported"):
        read("First.,Second.\n", name="stories.csv")


def test_running_text_has_no_sentence_limit(tmp_path):
    (tmp_path / "book.txt").write_text("Word.\n" * 500)
    assert len(list(read_running_text(tmp_path / "book.txt"))) == 500
