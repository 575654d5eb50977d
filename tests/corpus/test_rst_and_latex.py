import pytest

from tgcm_tf import InputError
from tgcm_tf.corpus.choices import Choices
from tgcm_tf.corpus.formats import read_document
from tgcm_tf.corpus.markup.document import Paragraph

RST = """\
Bees
====

Call :func:`~hive.open` with ``a. B``. See `the *guide* <http://a.b>`_ [1]_.

.. include:: secret.txt

.. code-block:: python
   :caption: One

   It is code. It is not prose.

.. tgcm: ignore

Skip this. And this::

    It is code. It is not prose.

.. seealso::

   Wasps sting. They make no honey.

.. [1] A note. It is short.
"""
LATEX = r"""\documentclass{article}
\newcommand{\be}{\begin{equation}}
\begin{document}
\section*{Bees}\label{bees}

Caf\'e bees use $a. B$ and \texttt{c. D}~\cite{x}. % Not this.
See ``Table~\ref{t}'' at \href{http://a.b/%20}{the site}.\footnote{A note. It is short.}

\begin{lstlisting}
It is { code. It is not prose.
\end{lstlisting}
% tgcm: ignore
Skip this. And this:
\[ x. Y \]
\begin{quote}
Wasps sting. They make \verb|no| honey.
\end{quote}
\end{document}
Notes to self. Not prose.
"""


def outline(path):
    return [
        (
            block.line,
            "|".join(block.sentences),
            *(name for name in ("heading", "aside", "ignored") if getattr(block, name)),
        )
        if isinstance(block, Paragraph)
        else block.cause
        for block in read_document(path, Choices()).blocks
    ]


def test_restructuredtext_gives_its_prose_and_opens_no_other_file(save):
    save("It is secret. It stays so.", "secret.txt")
    assert outline(save(RST, "a.rst")) == [
        (1, "Bees", "heading", "aside"),
        (4, "Call hive.open with a. B.|See the *guide* ."),
        "code or mathematics",
        "code or mathematics",
        (15, "Skip this.|And this:", "ignored"),
        "code or mathematics",
        (21, "Wasps sting.|They make no honey."),
        (23, "A note.|It is short.", "aside"),
    ]


def test_latex_gives_the_prose_of_its_body(save):
    assert outline(save(LATEX, "a.tex")) == [
        (4, "Bees", "heading", "aside"),
        (6, "Café bees use $a. B$ and c. D.|See “Table #” at the site."),
        (7, "A note.|It is short.", "aside"),
        "code or mathematics",
        (13, "Skip this.|And this:", "ignored"),
        "code or mathematics",
        (16, "Wasps sting.|They make no honey."),
    ]


def test_a_list_is_one_paragraph_for_the_other_commands(read):
    assert read("- One.\n- Two.\n", "a.rst") == [["One.", "Two."]]
    assert read("\\begin{enumerate}\\item One.\n\\item Two.\\end{enumerate}", "a.tex") == [["One.", "Two."]]


def test_broken_markup_names_its_line(read):
    with pytest.raises(InputError, match="line 3: not valid LaTeX"):
        read("One.\n\nTwo }.", "a.tex")
    with pytest.raises(InputError, match="not valid reStructuredText: Malformed table"):
        read("+----+\n| One. Two. |\n+----+\n", "a.rst")


def test_a_slip_in_latex_costs_only_its_section(save):
    first, *others = read_document(save("One {.\n\\section{Bees}\nTwo.", "a.tex"), Choices()).blocks
    assert isinstance(first, InputError)
    assert [(each.line, each.sentences) for each in others] == [(2, ["Bees"]), (3, ["Two."])]
