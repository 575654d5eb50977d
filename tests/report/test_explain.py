from html.parser import HTMLParser

import numpy as np
import pytest
from numpy.testing import assert_allclose

import toy
from tgcm_tf import InputError

SENTENCES = ["First the rope mast.", "Next the salt.", "Later the seed soil leaf."]
MARKUP = ["<script>alert(1)</script> & <b>rope</b>", '"><img src=x onerror=alert(1)> &amp; $x$', "</style></table><!--"]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.texts.append(data)


def test_each_network_shows_what_it_has(model):
    explanation = model.explain(SENTENCES, order=[1, 2, 0])
    step, text = explanation.steps[0], " ".join(Page(explanation.html()).texts)
    assert explanation.order == [1, 2, 0]
    assert [token for token in step.tokens if token not in ("[CLS]", "[SEP]")] == ["next", "the", "salt", "."]
    rereads = model.name in ("conditional_add", "conditional_cat", "conditional_only")
    assert bool(step.conditional_attention) == ("Conditional module" in text) == rereads
    assert bool(step.gates) == ("Gate " in text) == (model.name == "conditional_add")
    assert bool(explanation.topics) == ("Topics" in text) == (model.name == "tgcm")


def test_markup_stays_text_in_a_page_that_needs_no_other_file(model, tmp_path):
    explanation = model.explain(MARKUP)
    saved = explanation.save(tmp_path / "new" / "page.html").read_text(encoding="utf-8")
    assert explanation._repr_html_() in saved
    page = Page(saved)
    assert all(page.texts.count(sentence) == 2 for sentence in MARKUP)  # in the table, and above its attention
    assert not {tag for tag, _ in page.tags} & {"script", "img", "link"}
    assert not {name for _, attributes in page.tags for name in attributes} & {"src", "href", "onerror"}


def test_gates_and_attention_are_those_that_decoding_uses():
    model, order = toy.conditional("add"), [2, 0, 1]
    memory = model.encode(model.preprocessor(["\n".join(SENTENCES)]))
    state = model.initial_state(memory)
    for previous, step in zip([-1, *order], model.explain(SENTENCES, order=order).steps, strict=False):
        queries, state = model.lstm.step(state, memory["sentences"], np.int32([[previous]]))
        conditional, weights = model.conditional.condition(queries, memory["keys_and_values"], memory["word_mask"])
        assert_allclose(step.gates, model.fusion.gate(conditional, memory["sentences"])[0, 0], atol=1e-5)
        assert_allclose(step.conditional_attention, weights[0, 0, step.pick, :, : len(step.tokens)], atol=1e-5)


def test_a_sentences_strongest_topic_is_its_theme():
    model = toy.NETWORKS["tgcm"](toy.corpus(150), topics=3, lda_alpha=0.1)
    *themed, unknown = model.explain([*map(" ".join, toy.THEMES), "Zzz."], order=range(4)).steps
    for step, theme in zip(themed, toy.THEMES, strict=True):
        assert len(set(step.topics[0].words) & set(theme)) >= 2
    assert not unknown.topics


@pytest.mark.parametrize("order", [[0, 1], [0, 1, 1], [1, 2, 3], [0.0, 1.0, 2.0], "012", 3])
def test_a_bad_order_is_refused(model, order):
    with pytest.raises(InputError, match="each index from 0 to 2 once"):
        model.explain(SENTENCES, order=order)
