"""The same two paragraphs, in the forms in which people keep them."""

import csv
import gzip
import io
import json
import textwrap

PARAGRAPHS = [
    [
        "Ana came home from the café, cold and wet.",
        'Dr. Lee said "sit down" and made tea.',
        "It’s well-earned; she drank.",
    ],
    ["The ferry left at 5 p.m. on Friday.", "Nobody on the pier waved."],
]
PROSE = [" ".join(sentences) for sentences in PARAGRAPHS]
RECORDS = [{"id": f"p{number}", "sentences": sentences} for number, sentences in enumerate(PARAGRAPHS)]
LONG = [[f"p{n}", str(place + 1), s] for n, sentences in enumerate(PARAGRAPHS) for place, s in enumerate(sentences)]
WIDE = [[f"p{number}", *sentences, ""][:4] for number, sentences in enumerate(PARAGRAPHS)]

TEXTS = {
    "lines": "\n\n".join(map("\n".join, PARAGRAPHS)),
    "indented lines": "\n \t\n\n".join("\n".join(f"  {s} " for s in p) for p in PARAGRAPHS),
    "word's line ends": "\u2029\u2029".join(map("\u2028".join, PARAGRAPHS)).replace("\u2028", "\x0b", 1),
    "prose": "\n\n".join(PROSE),
    "paragraphs": "\n".join(PROSE),
    **{f"wrapped at {width}": "\n\n".join(textwrap.fill(p, width) for p in PROSE) for width in (25, 31, 45)},
    "bullets": "\n\n".join("\n".join(f"- {s}" for s in p) for p in PARAGRAPHS),
    "letters": "\n\n".join("\n".join(f"{a}. {s}" for a, s in zip("ABC", p, strict=False)) for p in PARAGRAPHS),
    "eos": "\n".join("  <eos> ".join(p) for p in PARAGRAPHS),
    "arxiv": "\n\n".join(f"0704.000{n}\ncs.CL stat.ML hep-th\n" + "\n".join(p) for n, p in enumerate(PARAGRAPHS)),
    "jsonl": "\n".join(json.dumps(record, ensure_ascii=False) for record in RECORDS),
    "jsonl of prose": "\n\n".join(json.dumps({"Text": text}) for text in PROSE),
    "jsonl of lists": "\n".join(map(json.dumps, PARAGRAPHS)),
    "jsonl of columns": "\n".join(json.dumps(dict(zip(["id", "s1", "s2", "s3"], r, strict=True))) for r in WIDE),
    "json": json.dumps(RECORDS),
    "pretty json": json.dumps(RECORDS, indent=2, ensure_ascii=False),
    "pretty lists": json.dumps(PARAGRAPHS, indent="\t"),
    "pretty records": "\n".join(json.dumps(record, indent=1) for record in RECORDS),
    "wrapped json": json.dumps({"version": 1.5, "data": RECORDS, "authors": [{"name": "Ana Lee"}]}),
    "json under another key": json.dumps({"count": 2, "results": RECORDS}, indent=1),
    "json by id": json.dumps({record["id"]: record["sentences"] for record in RECORDS}),
    "json with NaN": json.dumps([{**record, "year": float("nan")} for record in RECORDS], indent=1),
    "html": "<html><h1>Tea</h1>" + "".join(f"<p>{text}</p>" for text in PROSE),
    "markdown": "# Tea\n\n" + "\n\n".join(PROSE),
    "indents": "\n".join(textwrap.fill(text, 31, initial_indent="    ") for text in PROSE),
    "sind": json.dumps(
        {
            "images": [{"text": "A caption.", "id": "1"}],
            "annotations": [
                [{"story_id": n, "worker_arranged_photo_order": int(place), "original_text": s, "text": s.lower()}]
                for n, place, s in (LONG[index] for index in (2, 3, 0, 4, 1))
            ],
        }
    ),
}

TABLES = {
    "across": [["id", "sentence1", "sentence2", "sentence3"], *WIDE],
    "across, columns shuffled": [[row[i] for i in (3, 1, 0, 2)] for row in [["ID", "S1", "S2", "S3"], *WIDE]],
    "across, no header": [row[1:] for row in WIDE],
    "across, ids and no header": WIDE,
    "across, a gap": [["Sentence 1", "SENTENCE 2", "sentence_3"], PARAGRAPHS[0], [WIDE[1][1], "", WIDE[1][2]]],
    "roc": [
        ["storyid", "storytitle", "sentence1", "sentence2", "sentence3"],
        *([r[0], "A Title", *r[1:]] for r in WIDE),
    ],
    "down": [["Paragraph ID", "Sentence"], *([row[0], row[2]] for row in LONG)],
    "down, as text": [["paragraph", "TEXT"], *([row[0], row[2]] for row in LONG)],
    "down, rows shuffled": [["story_id", "position", "sentence"], *(LONG[index] for index in (2, 3, 0, 4, 1))],
    "down, merged ids": [["id", "sentence"], *([row[0] * (row[1] == "1"), row[2]] for row in LONG)],
    "down, no header": [[row[0], row[2]] for row in LONG],
    "down, any id": [["review_id", "Sentence"], *([row[0], row[2]] for row in LONG)],
    "down, any names": [["Opus", "Nr", "sentence"], *(LONG[index] for index in (2, 3, 0, 4, 1))],
    "down, two ids": [["doc", "para", "sentence"], *([row[0], "1", row[2]] for row in LONG)],
    "down, numbers that restart": [["n", "sentence"], *(row[1:] for row in LONG)],
    "down, line numbers": [["story", "line", "text"], *(LONG[index] for index in (2, 3, 0, 4, 1))],
    "text of Python's lists": [["id", "sentences"], *([str(n), repr(p)] for n, p in enumerate(PARAGRAPHS))],
    "text of NumPy's lists": [["sentences"], *(["[" + "\n ".join(map(repr, p)) + "]"] for p in PARAGRAPHS)],
    "text": [["id", "author", " Text "], *([str(n), "Ana Lee", text] for n, text in enumerate(PROSE))],
    "text alone": [["text"], *([text] for text in PROSE)],
    "text of lists": [["id", "sentences"], *([str(n), json.dumps(p)] for n, p in enumerate(PARAGRAPHS))],
}

PACKINGS = {
    "utf-8": str.encode,
    "gzip": lambda text: gzip.compress(text.encode(), mtime=0),
    "notepad": lambda text: f"\n{text}\n".replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 unmarked": lambda text: text.encode("utf-16-be"),
    "windows-1252": lambda text: text.replace("\u2028", "\n").replace("\u2029", "\n").encode("cp1252"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
}


def table(rows, delimiter=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n", **options).writerows(rows)
    return text.getvalue()


def samples():
    """Every form in every packing, and an exam question."""
    question = (
        "Arrange the sentences.\nS1: It began.\nS6: It ended.\n\nP: One\n  more.\nQ: Two. R: Three.\n(a) PQR (b) RQP"
    )
    texts = [*TEXTS.values(), *(table(rows, d) for rows in TABLES.values() for d in ",\t"), *[question] * 4]
    return [*(text.encode() for text in texts * 6), *(pack(text) for text in texts for pack in PACKINGS.values())]
