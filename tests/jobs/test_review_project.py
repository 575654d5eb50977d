"""`tgcm review` in a project: settings, ignored files, the baseline, the cache and the output formats."""

import json
import re
from pathlib import Path

import pytest

from numbered import steps
from tgcm_tf.cli import main
from tgcm_tf.corpus.names import DOCUMENTS

SOUND, STRAY, MOVED = (" ".join(steps(*each)) for each in ((11, 12, 13), (1, 2, -7, 3), (5, 8, 6, 7)))


@pytest.fixture
def review(numbered, tmp_path, monkeypatch, capsys):
    """Runs the command in `tmp_path`, and gives its exit code and its two streams."""
    monkeypatch.chdir(tmp_path)
    return lambda *words: (main(["review", *words]), *capsys.readouterr())


def files_of(out):
    return [json.loads(line)["file"] for line in out.splitlines()]


@pytest.mark.parametrize(("name", "head"), [("pyproject.toml", "[tool.tgcm]\n"), ("tgcm.toml", "")])
def test_settings_are_found_above_and_the_command_line_wins(name, head, review, save, tmp_path, monkeypatch):
    save(f'{head}output-format = "json"\nignore = ["order"]\nexclude = ["docs/old/", "*.txt"]', name)
    save("[project]\nname = 'other'", "docs/pyproject.toml")
    for each in "docs/a.md", "docs/old/b.md", "docs/c.txt":
        save(f"{STRAY}\n\n{MOVED}", each)
    monkeypatch.chdir(tmp_path / "docs")
    code, out, err = review(".")
    assert (code, files_of(out)) == (1, ["a.md"])
    assert "2 excluded" in err
    assert review("old/b.md", "c.txt")[:2] == (0, "")
    assert review(".", "--output-format", "text")[1].startswith("a.md:1:57: stray")


def test_the_threshold_and_the_model_are_settings(review, save):
    save(STRAY, "a.md")
    save("threshold = 0.99999999", "tgcm.toml")
    assert (review("a.md")[0], review("a.md", "--threshold", "0.5")[0]) == (0, 1)
    save('model = "absent.tgcm"', "tgcm.toml")
    assert "absent.tgcm: no such file" in review("a.md")[2]
    assert review("a.md", "--model", "bundled")[0] == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("treshold = 0.5", "Unknown setting 'treshold'"),
        ("threshold = 85", "below 1"),
        ('exclude = "old"', "list of strings"),
        ('ignore = ["typo"]', "Unknown kind"),
        ('output-format = "xml"', "Unknown output-format"),
        ("threshold =", "Invalid value"),
    ],
)
def test_a_bad_setting_names_its_file_and_cause(text, cause, review, save):
    save(text, "tgcm.toml")
    code, _, err = review(".")
    assert code == 2
    assert re.search(f"tgcm.toml: .*{cause}", err)


def test_gitignore_holds_at_every_level_but_not_for_what_is_named(review, save):
    save("", ".git/HEAD")
    save("build/\n*.gen.md\n!\n", ".gitignore")
    save("!keep.gen.md\n/local.md\n", "docs/.gitignore")
    for name in "a.md b.gen.md keep.gen.md local.md in/local.md build/c.md".split():
        save(STRAY, f"docs/{name}")
    assert files_of(review("docs", "--json")[1]) == ["docs/a.md", "docs/in/local.md", "docs/keep.gen.md"]
    assert files_of(review("docs/build", "docs/b.gen.md", "--json")[1]) == ["docs/build/c.md", "docs/b.gen.md"]


def test_a_baseline_survives_moved_lines_and_hides_only_what_it_holds(review, save, tmp_path, monkeypatch):
    path = save(STRAY, "docs/a.md")
    save(MOVED, "docs/b.md")
    assert "Make it with --write-baseline" in review("docs", "--baseline", "known.json")[2]
    assert review("docs", "--baseline", "known.json", "--write-baseline")[0] == 0
    path.write_text(text := f"# Plan\n\n{SOUND}\n\n{STRAY.replace(' by ', chr(10) + 'by ')}\n")
    monkeypatch.chdir(tmp_path / "docs")
    code, out, err = review(".", "--baseline", "../known.json", "--fix")
    assert (code, out, path.read_text()) == (0, "", text)
    assert "0 findings, 2 more in the baseline" in err
    path.write_text(f"{text}\n# Again\n\n{' '.join(steps(21, 22, -7, 23))}")
    assert files_of(review(".", "--baseline", "../known.json", "--json")[1]) == ["a.md"]
    assert review("a.md", "--baseline", "../known.json", "--write-baseline")[0] == 0
    assert review(".", "--baseline", "../known.json")[:2] == (0, "")


def test_a_baseline_replaces_no_other_file(review, save):
    save(STRAY, "a.md")
    other = save("{}", "package.json")
    assert review("a.md", "--baseline", "package.json", "--write-baseline")[0] == 2
    assert "is not a baseline" in review("a.md", "--baseline", "package.json")[2]
    assert (other.read_text(), review("a.md", "--write-baseline")[0]) == ("{}", 2)


def test_a_second_run_reads_only_what_has_changed(review, save, numbered, monkeypatch):
    path = save(f"# Start\n\n{STRAY}\n\n# Next\n\n{MOVED}\n", "a.md")
    first = review("a.md")
    numbered.read.clear()
    with monkeypatch.context() as patch:
        patch.delattr("tgcm_tf.jobs.review.trees.read_draft")
        assert review("a.md") == first
    path.write_text(f"{SOUND}\n\n{path.read_text()}")
    assert review("a.md")[1] == first[1].replace("a.md:7:", "a.md:9:").replace("a.md:3:", "a.md:5:")
    assert numbered.read == [steps(11, 12, 13)]


@pytest.mark.parametrize("words", [["--model", "bundled"], ["--no-cache"]])
def test_the_cache_is_not_used_for_another_model_or_when_it_is_off(words, review, save, numbered):
    save(MOVED, "a.md")
    review("a.md")
    numbered.read.clear()
    assert review("a.md", *words)[0] == 1
    assert numbered.read


@pytest.mark.filterwarnings("default")
def test_a_damaged_cache_costs_only_a_warning(review, save, own_cache):
    save(STRAY, "a.md")
    _, out, _ = review("a.md")
    (own_cache / "review.sqlite").write_text("Not a database. " * 100)
    code, again, err = review("a.md")
    assert (code, again) == (1, out)
    assert "the cache is not used" in err


def test_an_annotation_keeps_names_and_text_as_text(review, save, tmp_path):
    save(STRAY.replace("points", "100%0A::error::points"), "a,b:\n.txt")
    save(STRAY.replace(" by ", "\nby "), "c.md")
    first, second = review(str(tmp_path), "--output-format", "github")[1].splitlines()
    assert first.startswith("::warning file=a%2Cb%3A%0A.txt,line=1,endLine=1,title=tgcm stray (")
    assert ',col=57,endColumn=96::May not belong: "Copper fell by 7 100%250A::error::points."' in first
    assert re.match(r"::warning file=c.md,line=1,endLine=2,title=[^,]*::May", second)


def test_sarif_is_one_log_with_each_findings_region_and_what_was_not_read(review, save):
    save(STRAY.replace("points", "[points](1) {0}"), "my draft.txt")
    save(SOUND, "b.adoc")
    code, out, _ = review(".", "--output-format", "sarif", "--format", "prose")
    (run,) = json.loads(out)["runs"]
    (result,) = run["results"]
    assert (code, run["invocations"][0]["executionSuccessful"]) == (1, True)
    assert result["ruleId"] in [rule["id"] for rule in run["tool"]["driver"]["rules"]]
    assert r"\[points\](1) {{0}}" in result["message"]["text"]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20draft.txt"},
        "region": {"startLine": 1, "startColumn": 57, "endLine": 1, "endColumn": 90},
    }
    code, out, _ = review("b.adoc", "--output-format", "sarif")
    (run,) = json.loads(out)["runs"]
    assert (code, run["results"], run["invocations"][0]["executionSuccessful"]) == (2, [], False)


def test_the_hook_takes_the_files_that_a_folder_would():
    (pattern,) = re.findall(r"files: (.*)", (Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
    assert [suffix for suffix in (*DOCUMENTS, ".py", ".csv") if re.search(pattern, f"a{suffix}")] == list(DOCUMENTS)
