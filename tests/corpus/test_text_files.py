"""Plain text and JSON, in every encoding."""

import gzip
import json

import pytest

from forms import PACKINGS, PARAGRAPHS, RECORDS, TEXTS
from tgcm_tf import InputError, TgcmWarning, read_paragraphs
from tgcm_tf.corpus import read_records, read_running_text
from tgcm_tf.corpus.text.lines import read_lines


@pytest.mark.filterwarnings("ignore:.*read as Windows-125")
@pytest.mark.parametrize("packing", PACKINGS)
@pytest.mark.parametrize("layout", TEXTS)
def test_each_layout_is_told_apart(read, layout, packing):
    assert read(PACKINGS[packing](TEXTS[layout])) == PARAGRAPHS


@pytest.mark.parametrize("value", [PARAGRAPHS[0], RECORDS[0], {"text": " ".join(PARAGRAPHS[0])}])
def test_one_pretty_printed_paragraph(read, value):
    assert read(json.dumps(value, indent=4), "one.json") == PARAGRAPHS[:1]


def test_a_json_list_streams_whatever_its_size(save, monkeypatch):
    monkeypatch.setattr("tgcm_tf.corpus.text.lines.LONGEST_LINE", 1000)
    monkeypatch.setattr("tgcm_tf.corpus.tables.json_values.LARGEST_VALUE", 300_000)
    records = [{"id": number, "sentences": ["é" * (number % 97), "B."]} for number in range(1, 6000) if number % 97]
    records[3000]["sentences"][1] = "long " * 40_000
    for indent in (None, 1):
        found = list(read_records(save(json.dumps(records, indent=indent), "many.json")))
        assert [{"id": record.id, "sentences": record.sentences} for record in found] == records
    assert found[100].where.endswith(f"line {2 + 7 * 100}")


def test_a_double_spaced_list_is_one_paragraph_with_a_warning(read):
    text = "\n\n".join(PARAGRAPHS[0])
    with pytest.warns(TgcmWarning, match="double-spaced"):
        assert read(text) == PARAGRAPHS[:1]
    assert read(text, format="lines") == [[sentence] for sentence in PARAGRAPHS[0]]


def test_mostly_single_sentences_between_blank_lines_warn(read):
    with pytest.warns(TgcmWarning, match="most of one sentence"):
        assert read("It rained.\n\nWe left. They stayed.\n\nIt cleared.")[1] == ["We left.", "They stayed."]


def test_lists_without_full_stops_stay_lines(read):
    assert read("mix the flour\nbake it\nserve") == [["mix the flour", "bake it", "serve"]]


@pytest.mark.parametrize(
    ("encoding", "sentences"),
    [
        ("cp1250", ["Ona była w domu przez cały dzień.", "Potem wyszła z psem na łąkę."]),
        ("cp1251", ["Анна пришла домой поздно вечером.", "Она заварила себе чай."]),
        ("cp1254", ["Ayşe eve geç geldi ve çok üşümüştü.", "Sonra sıcak bir çay yaptı."]),
        ("shift_jis", ["今日は朝から雨が降っていました。", "私たちは家に帰りました。"]),
    ],
)
def test_an_old_encoding_is_read_with_a_warning_or_named(read, encoding, sentences):
    data = "\n".join(sentences).encode(encoding)
    with pytest.warns(TgcmWarning, match="name another with --encoding"):
        assert read(data) == [sentences]
    assert read(data, encoding=encoding) == [sentences]
    with pytest.raises(InputError, match="line 1: is not utf-8 text"):
        read(data, encoding="utf-8")


@pytest.mark.parametrize("keys", [("paragraphs", "more"), ("train", "test")])
def test_every_list_of_records_is_read(read, keys):
    assert read(json.dumps({keys[0]: RECORDS[:1], keys[1]: RECORDS[1:]})) == PARAGRAPHS


def test_an_id_may_be_any_number(save):
    records = [{"id": 2**64, "sentences": PARAGRAPHS[0]}, {"id": 1.5, "sentences": PARAGRAPHS[1]}]
    assert [each.id for each in read_records(save(json.dumps(records, indent=1), "a.json"))] == [2**64, 1.5]


def test_an_encoding_of_seven_bits_is_not_taken_for_ascii(read):
    with pytest.warns(TgcmWarning, match="read as ISO-2022-JP"):
        assert read("雨が降った。\n家に帰った。".encode("iso2022_jp")) == [["雨が降った。", "家に帰った。"]]


def broken(number):
    lines = TEXTS["wrapped at 31"].split("\n")
    return "\n".join(lines[:2]) + number + "\n".join(lines[2:])


@pytest.mark.parametrize("number", ["\n\n12\n\f", "\n\n- 12 -\n\n", "\n\nPage 3 of 9\n\n"])
def test_a_sure_page_number_is_left_out(read, number):
    with pytest.warns(TgcmWarning, match="left out as a page number"):
        assert read(broken(number)) == PARAGRAPHS


def test_a_number_alone_is_text_or_else_an_error(read):
    assert '"sit 1984 down"' in read(broken("\n1984\n"))[0][1]
    assert read("1984\n\nIt rained. We left.\n\nIt cleared. We ran.")[0] == ["1984"]
    with pytest.raises(InputError, match="line 4: is a number alone"):
        read(broken("\n\n12\n\n"))


def test_prose_may_mention_the_eos_token(read):
    paragraphs = [["The token <eos> ends it.", "Decoding then stops."], ["It rained.", "We left."]]
    assert read("\n\n".join(map(" ".join, paragraphs))) == paragraphs
    assert read(" ".join(paragraphs[0])) == paragraphs[:1]


@pytest.mark.parametrize(("name", "cause"), [("a.adoc", "AsciiDoc"), ("a.org", "Org"), ("a.docx", "a Word")])
def test_content_does_not_overrule_a_name(read, name, cause):
    with pytest.raises(InputError, match=cause):
        read("It rained. We left.", name)


def test_a_hanging_indent_parts_nothing(read):
    assert read(
        "It rained all day. We left.\n    They stayed by the\n    stove. It was\n    warm.", format="prose"
    ) == [["It rained all day.", "We left.", "They stayed by the stove.", "It was warm."]]


def test_a_short_line_in_text_with_no_gaps_is_pointed_out(read):
    with pytest.warns(TgcmWarning, match="line 4: stops short"):
        read(TEXTS["wrapped at 31"].replace("; she drank.\n", "."))


def test_words_broken_across_lines_are_joined(read):
    pasted = "The well-\nknown pre-\nand post-war exam\u00ad\nple is long. It\nends.\x0c"
    assert read(pasted, format="prose") == [["The well-known pre- and post-war example is long.", "It ends."]]


BAD = [
    ("\n \n", ": there is no text"),
    ('["Fine."]\n{"sentences": ["Cut', ", line 2: not valid JSON"),
    ('[\n ["Fine."],\n ["Cut",]\n]', ", line 3: not valid JSON"),
    ('[\n ["Fine."]\n ["No comma."]\n]', ", line 3: not valid JSON"),
    ('{"title": "No sentences"}', ", line 1: expected"),
    ('{"sentences": "Prose."}', ', line 1: "sentences" must be a list'),
    ('{"text": "One.", "Text": "Other."}', ", line 1: not valid JSON .a key is repeated"),
    ('{"id": [1], "text": "One."}', ', line 1: "id" must be'),
    ('["Fine.", null]', ", line 1: sentence 2 is NoneType"),
    ('["Fine.", "\\ud800"]', ", line 1: sentence 2 is not valid Unicode"),
    ("[" * 100_000, ", line 1: not valid JSON .nested too deeply"),
    ("Fine.\nGood.\n\n" + "Word.\n" * 101, ", line 4: more than 100 sentences"),
    ("x" * 8_000_000, ", line 1: the paragraph is larger"),
    ('[{"text": "' + "x" * 30_000_000, ", line 1: a value is over 25,000,000 characters"),
    ('{"data": [["A title", "It rained."]], "columns": ["title", "text"]}', ', line 1: "columns" must come before'),
    (b"\x89PNG\r\n\x1a\n" + bytes(40), ", line 1: is not utf-8 text. Name the file's encoding with --encoding"),
    (b"PK\x03\x04 and so on", ": is damaged"),
    (b"%PDF-1.7", ": is a PDF. Copy its text"),
    ("Fine.".encode("utf-16")[:-1], ": cannot be read"),
    (gzip.compress(b"Fine.", mtime=0)[:-4], ": cannot be read"),
]


@pytest.mark.parametrize(("content", "message"), BAD, ids=lambda value: repr(value)[:30])
def test_bad_files_name_the_file_line_and_cause(read, content, message):
    with pytest.raises(InputError, match=f"input.txt{message}"):
        read(content)


@pytest.mark.parametrize(
    ("name", "content", "lines"),
    [
        ("a.jsonl", '{"cut\n["A.", "B."]\n[3]\n"' + "x" * 8_000_000 + '"\n["C.", "D."]', [1, 3, 4]),
        ("a.json", '[\n["A.", "B."],\n{"title": 1},\n["C.", "D."]]', [3]),
        ("a.txt", "Ab.\nBc.\n\n" + "Word.\n" * 101 + "\nNUL\0\nhere.\n\nCd.\nDe.", [4, 106]),
        ("a.csv", 's1,s2\nAb.,Bc.\nToo,many,cells\n"Bad" quote,x\nCd.,De.', [3, 4]),
    ],
    ids=lambda value: repr(value)[:10],
)
def test_skipping_reports_each_bad_record_and_keeps_the_rest(read, name, content, lines):
    with pytest.warns(TgcmWarning) as caught:
        assert [[sentence[0] for sentence in p] for p in read(content, name, skip_invalid=True)] == [
            ["A", "B"],
            ["C", "D"],
        ]
    assert [str(warning.message).split("line ")[1].partition(":")[0] for warning in caught] == list(map(str, lines))


def test_skipping_does_not_hide_a_file_that_is_cut_short(read):
    with pytest.raises(InputError, match="cannot be read"):
        read(gzip.compress(b"It rained.\nWe left.\n\n" * 50_000)[:-9], skip_invalid=True)


def test_wrong_arguments_are_refused(read):
    with pytest.raises(InputError, match="Expected a file's path, got list"):
        read_paragraphs(["It rained."])
    with pytest.raises(InputError, match="Unknown format 'xml'"):
        read("It rained.", format="xml")
    with pytest.raises(InputError, match="Unknown encoding 'hex'"):
        read("It rained.", encoding="hex")


@pytest.mark.parametrize("split", [None, "test"])
def test_a_missing_path_is_reported_as_missing(tmp_path, split):
    with pytest.raises(InputError, match="absent: no such file or folder"):
        read_paragraphs(tmp_path / "absent", split=split)


def test_running_text_has_no_sentence_limit(save):
    assert len(list(read_running_text(save("Word.\n" * 500)))) == 500


def test_a_reader_that_is_abandoned_after_its_file_ends_quietly(save, monkeypatch):
    with save("One.\nTwo.\n").open() as file:
        monkeypatch.setattr("sys.stdin", file)
        pieces = read_lines("-")
        assert next(pieces).text == "One."
    pieces.close()
