"""The benchmarks' own folders, on made-up fixtures."""

import pytest

from forms import PARAGRAPHS, TEXTS, table
from tgcm_tf import InputError, read_paragraphs, runs
from tgcm_tf.corpus import SPLITS
from tgcm_tf.runs.data import read_data

FIVE = "\r\n".join(map("\t".join, PARAGRAPHS))


@pytest.mark.parametrize(
    ("names", "content"),
    [
        ("train.lower val.lower test.lower", TEXTS["eos"]),
        ("train.tsv dev.tsv test.tsv", TEXTS["eos"]),
        ("train.tsv dev.tsv test.tsv", FIVE),
        ("train.txt valid.txt test.txt", TEXTS["arxiv"]),
        (" ".join(f"{split}.story-in-sequence.json" for split in ("train", "val", "test")), TEXTS["sind"]),
    ],
    ids=["eos", "eos as tsv", "columns", "arxiv", "sind"],
)
def test_a_file_for_each_split(save, tmp_path, names, content):
    for split, name in zip(SPLITS, names.split(), strict=True):
        save(content.replace("Nobody", split.title()), name)
    save("pier:0-3|1-2", "train.eg")
    for split in SPLITS:
        assert read_paragraphs(tmp_path, split=split)[1][1] == f"{split.title()} on the pier waved."
        assert read_paragraphs(tmp_path, split=split)[0] == PARAGRAPHS[0]
    with pytest.raises(InputError, match="Choose one with --split"):
        read_paragraphs(tmp_path)


@pytest.mark.parametrize(
    ("lists", "entry", "file"),
    [(SPLITS, "P{}.txt", "P{}.txt"), (["2013le_papers", "2014_papers", "2015_papers"], "{}", "a{}.txt")],
)
@pytest.mark.filterwarnings("ignore:.*read as Windows-125")
def test_a_file_for_each_abstract(save, tmp_path, lists, entry, file):
    for number, name in enumerate(lists):
        save(f"{entry.format(number)}\n\n", f"split/{name}")
        save(f"a café , number {number} .\n\nit ends .\n".encode("latin-1"), f"txt_tokenized/{file.format(number)}")
    for number, split in enumerate(SPLITS):
        assert read_paragraphs(tmp_path, split=split) == [[f"a café , number {number} .", "it ends ."]]
    (tmp_path / "txt_tokenized" / file.format(2)).unlink()
    with pytest.raises(InputError, match="line 1: txt_tokenized has no file"):
        read_paragraphs(tmp_path, split="test")


def award(abstract):
    return f"Title       : Tea\nFile        : a1\nAbstract    :\n              {abstract}\n".encode("latin-1")


@pytest.mark.filterwarnings("ignore:.*read as Windows-125")
def test_nsf_awards_are_split_by_year_and_length(save, tmp_path):
    for year in (1990, 1999, 2000, 2003):
        for count in (1, 2, 16, 41):
            text = f"The café of\n              {year}  opens.  " * count + "***"
            save(award(text), f"Part1/awards_{year}/awd_{year}_00/a{year}{count}.txt")
    save(award("Not Available"), "Part1/awards_1990/awd_1990_01/a0.txt")

    def years(split):
        return sorted((int(p[-1][12:16]), len(p)) for p in read_paragraphs(tmp_path, split=split))

    assert [years(split) for split in SPLITS] == [[(1990, 2), (1999, 2)], [(2000, 2)], [(2003, 2), (2003, 16)]]
    assert len(years(None)) == 16
    assert read_paragraphs(tmp_path / "Part1/awards_2000/awd_2000_00/a20002.txt") == [["The café of 2000 opens."] * 2]


def test_roc_stories_are_drawn_80_10_10_whatever_their_files(save, tmp_path):
    header = ["storyid", "storytitle", *(f"sentence{n}" for n in range(1, 6))]
    rows = [[f"id-{n}", "A Title", *(f"Story {n}, part {k}." for k in range(5))] for n in range(50)]
    save(table([header, *rows[:20]]), "two/spring.csv")
    save(table([header, *rows[20:]]), "two/winter.csv")
    one = save(table([header, *rows[::-1]]), "one.csv")
    splits = [read_paragraphs(tmp_path / "two", split=split) for split in SPLITS]
    assert list(map(len, splits)) == [40, 5, 5]
    assert sorted(story for split in splits for story in split) == sorted(row[2:] for row in rows)
    assert read_paragraphs(one, split="test") == splits[2]

    data = read_data(runs.resolve_settings([tmp_path / "two"]))
    assert [list(data.train), list(data.valid)] == splits[:2]


def test_what_has_no_such_split_is_refused(save, tmp_path):
    with pytest.raises(InputError, match="no benchmark that we know"):
        read_paragraphs(tmp_path)
    with pytest.raises(InputError, match="has no splits"):
        read_paragraphs(save(FIVE, "train.tsv"), split="test")
    save(FIVE, "train.txt")
    with pytest.raises(InputError, match=r"found train\.tsv and train\.txt"):
        read_paragraphs(tmp_path, split="train")
