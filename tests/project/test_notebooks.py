"""The notebooks run from top to bottom, at a small size, and print what they are stored with."""

import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import toy

ROOT = Path(__file__).parents[2]
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
SMALL = "ARTICLES, EPOCHS, TOPICS = 24, 1, 3"
NUMBER = re.compile(r"-?\d+(?:\.\d*)?(?:e-?\d+)?")


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def printed(notebook):
    """Each cell's standard output and result."""
    shown = ([output for output in cell.outputs if output.get("name") != "stderr"] for cell in code_cells(notebook))
    results = ([output for output in outputs if output.output_type != "display_data"] for outputs in shown)
    return ["".join(output.get("text") or output.data["text/plain"] for output in outputs) for outputs in results]


def words(text):
    return re.findall(r"\w+", NUMBER.sub(" N ", text))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_it_is_stored_with_the_output_of_one_whole_run(path):
    cells = code_cells(nbformat.read(path, 4))
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert {output.output_type for cell in cells for output in cell.outputs} <= {"stream", "execute_result"}


@pytest.mark.slow
@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_it_prints_what_is_stored(path, tmp_path, monkeypatch):
    notebook, small = nbformat.read(path, 4), str(tmp_path / "toy.keras")
    toy.joint(strays=0.4).save(small)
    stored = printed(notebook)
    parameters = [cell for cell in code_cells(notebook) if "parameters" in cell.metadata.get("tags", [])]
    for cell in parameters:
        cell.source += f"\n{SMALL}\nMODEL, BACKBONE = {small!r}, {toy.backbone_folder(positions=130)!r}"
        cell.source += "\nimport quick\nquick.prepare()"
    # In a notebook, TensorFlow logs to standard output.
    code_cells(notebook)[0].source += "\nimport logging\nlogging.disable(logging.WARNING)"
    monkeypatch.setenv("PYTHONPATH", f"{ROOT}:{ROOT / 'tests' / 'support'}")
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    for now, then in zip(printed(notebook), stored, strict=True):
        if parameters:  # a toy has other numbers, and other orders
            assert sorted(words(now)) == sorted(words(then))
        else:
            assert words(now) == words(then)
            assert [*map(float, NUMBER.findall(now))] == pytest.approx([*map(float, NUMBER.findall(then))], abs=0.1)
