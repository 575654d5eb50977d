"""`Explanation`: each decoding step's values, and their HTML page. All text in that is escaped."""

import html
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tgcm_tf.core.files import StrPath, first_bytes, write_text

HTML_HEAD = """<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
"""
# Every rule is under .tgcm, so that a notebook's own look is left alone.
_STYLE = """
.tgcm { font: 14px/1.5 system-ui, sans-serif; color: #1b1f24; background: #fff; padding: 8px 16px; max-width: 1200px;
  margin: auto; overflow-wrap: anywhere; }
.tgcm h2 { font-size: 20px; margin: 24px 0 4px; }
.tgcm h3 { font-size: 16px; margin: 20px 0 4px; }
.tgcm h4 { font-size: 14px; margin: 0; }
.tgcm p { margin: 4px 0; }
.tgcm .note { color: #57606a; font-weight: normal; }
.tgcm .wide { overflow-x: auto; }
.tgcm .wide table { border-collapse: collapse; table-layout: auto; margin: 0; font-size: inherit; color: inherit; }
.tgcm .wide tr { background: #fff; }
.tgcm .wide th, .tgcm .wide td { border: 1px solid #d8dee4; padding: 3px 8px; text-align: right; white-space: nowrap; }
.tgcm .wide .sentence { text-align: left; white-space: normal; min-width: 18em; }
.tgcm .pick { font-weight: bold; outline: 2px solid #1b1f24; outline-offset: -2px; }
.tgcm .step { border-top: 1px solid #d8dee4; padding: 10px 0; }
.tgcm .sides { display: flex; flex-wrap: wrap; gap: 4px 24px; }
.tgcm .side { flex: 1 1 20em; }
.tgcm .head { display: flex; gap: 8px; margin: 3px 0; }
.tgcm .head > .note { flex: none; }
.tgcm .token { display: inline-block; padding: 0 2px; border-radius: 2px; unicode-bidi: isolate; }
"""
_TITLE = "<title>Sentence order, step by step</title>"
_BLUE, _ORANGE = "64,150,255", "255,140,26"


class Topic(NamedTuple):
    """An LDA topic: its number, its share of a text, and its likeliest words."""

    number: int
    share: float
    words: list[str]


@dataclass(frozen=True)
class Step:
    """The placing of one sentence. What the network lacks is empty.

    Attributes:
        pick: The sentence's input index.
        probabilities: By input index, each sentence's probability at this step; 0 for those already placed.
        tokens: The sentence as the model reads it.
        encoder_attention: `[heads][tokens]`, the weights that make the sentence's own vector.
        conditional_attention: `[heads][tokens]`, the weights with which this step rereads it.
        gates: By input index, the share of the conditional vector in each candidate (Eq. 9).
        topics: The sentence's strongest topics.
    """

    pick: int
    probabilities: list[float]
    tokens: list[str]
    encoder_attention: list[list[float]]
    conditional_attention: list[list[float]]
    gates: list[float]
    topics: list[Topic]


@dataclass(frozen=True)
class Explanation:
    """A model's attention and choices in one paragraph. A notebook draws it.

    Attributes:
        network: The model's name.
        sentences: The caller's own strings, in the caller's order.
        log_prob: The logarithm of the probability of the whole order.
        steps: One for each position.
        topics: The paragraph's strongest topics.

    >>> import tgcm_tf
    >>> explanation = tgcm_tf.load(engine="onnx").explain(["She made tea.", "Ana came home cold."])
    >>> explanation.order, explanation.steps[1].tokens
    ([1, 0], ['[CLS]', 'she', 'made', 'tea', '.', '[SEP]'])
    """

    network: str
    sentences: list[str]
    log_prob: float
    steps: list[Step] = field(repr=False)
    topics: list[Topic] = field(repr=False)

    @property
    def order(self) -> list[int]:
        """`order[k]` is the input index of the sentence placed k-th."""
        return [step.pick for step in self.steps]

    def html(self) -> str:
        """A whole page, with no scripts and no links to other files."""
        return render_page([self])

    def save(self, path: StrPath) -> Path:
        """Writes the page of `html`, and returns its path."""
        write_text(path, self.html())
        return Path(path)

    def _repr_html_(self) -> str:
        return render_fragment([self])


def is_explanation_page(path: StrPath) -> bool:
    """Whether `render_page` wrote it."""
    return (head := first_bytes(path)).startswith(b"<!DOCTYPE html>") and _TITLE.encode() in head


def render_page(explanations: Sequence[Explanation]) -> str:
    """One self-contained page."""
    return f"<!DOCTYPE html>\n{HTML_HEAD}{_TITLE}\n</head>\n<body>\n{render_fragment(explanations)}</body>\n</html>\n"


def render_fragment(explanations: Sequence[Explanation]) -> str:
    """The explanations and their style, to go inside another page."""
    many = len(explanations) > 1
    sections = "".join(
        _section(explanation, f"Paragraph {number}" if many else "Sentence order")
        for number, explanation in enumerate(explanations, 1)
    )
    # The last two classes stop a notebook's MathJax from typesetting what lies between dollar signs.
    return f'<style>{_STYLE}</style>\n<div class="tgcm tex2jax_ignore mathjax_ignore">\n{sections}</div>\n'


def _section(explanation: Explanation, title: str) -> str:
    steps = "".join(_step(explanation, position) for position in range(len(explanation.steps)))
    return f"""<section>
<h2>{title}</h2>
<p>{_text(explanation.network)} gives this order a probability of {_probability(explanation.log_prob)}.</p>
{_topics("Topics of the paragraph", explanation.topics)}
<h3>Choices</h3>
<p class="note">Each row is a step, with the probability in percent of each sentence not yet placed.
Sentences are numbered from 1 as they were given.</p>
{_choices(explanation)}
<h3>What the model read</h3>
<p class="note">A darker token had more of its head's attention. Point at one for its weight.</p>
{steps}</section>
"""


def _choices(explanation: Explanation) -> str:
    order, rows = explanation.order, []
    for position, step in enumerate(explanation.steps):
        cells = ["<td></td>"] * position
        for candidate in order[position:]:
            value, mark = step.probabilities[candidate], ' class="pick"' * (candidate == step.pick)
            gate = f' title="gate {step.gates[candidate]:.2f}"' if step.gates else ""
            cells.append(f"<td{mark}{gate}{_shade(_BLUE, value)}>{100 * value:.0f}</td>")
        sentence = f'<span class="note">#{step.pick + 1}</span> {_text(explanation.sentences[step.pick])}'
        rows.append(f'<tr><th>{position + 1}</th><td class="sentence">{sentence}</td>{"".join(cells)}</tr>\n')
    heading = '<th>Step</th><th class="sentence">Placed</th>' + "".join(f"<th>#{index + 1}</th>" for index in order)
    return f'<div class="wide"><table>\n<tr>{heading}</tr>\n{"".join(rows)}</table></div>'


def _step(explanation: Explanation, position: int) -> str:
    step = explanation.steps[position]
    gate = (
        f"<p>Gate {step.gates[step.pick]:.2f}: the conditional module's share of the vector.</p>" if step.gates else ""
    )
    sides = _attention("Conditional module, at this step", step.conditional_attention, step, _ORANGE)
    sides += _attention("Sentence encoder", step.encoder_attention, step, _BLUE)
    return f"""<div class="step">
<h4>{position + 1}. {_text(explanation.sentences[step.pick])}</h4>
{gate}{_topics("Topics", step.topics)}<div class="sides">{sides}</div>
</div>
"""


def _attention(title: str, heads: list[list[float]], step: Step, colour: str) -> str:
    rows = []
    for number, weights in enumerate(heads, 1):
        # The root lets attention that is spread over a whole sentence still show.
        tokens = " ".join(
            f'<span class="token" title="{weight:.3f}"{_shade(colour, math.sqrt(weight))}>{html.escape(token)}</span>'
            for token, weight in zip(step.tokens, weights, strict=True)
        )
        label = f'<span class="note">Head {number}</span>' if len(heads) > 1 else ""
        rows.append(f'<div class="head">{label}<div>{tokens}</div></div>\n')
    return f'<div class="side"><p class="note">{title}</p>\n{"".join(rows)}</div>' if rows else ""


def _topics(title: str, topics: Iterable[Topic]) -> str:
    listed = "; ".join(f"<b>{topic.share:.1%}</b> {_text(', '.join(topic.words))}" for topic in topics)
    return f'<p><span class="note">{title}:</span> {listed}</p>' if listed else ""


def _probability(log_prob: float) -> str:
    probability = math.exp(log_prob)
    return f"{probability:.1%}" if probability >= 0.001 else f"about 10<sup>{log_prob / math.log(10):.0f}</sup>"


def _shade(colour: str, strength: float) -> str:
    return f' style="background:rgba({colour},{strength:.2f})"'


def _text(text: str) -> str:
    """Shown as it is written, whatever markup or direction of writing it holds."""
    return f"<bdi>{html.escape(text)}</bdi>"
