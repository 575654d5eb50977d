"""Word vectors: reading GloVe and word2vec files, and training them with gensim."""

import gzip
import re
import sys
import warnings
import zipfile
import zlib
from collections.abc import Container, Iterable, Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import IO, Any

import numpy as np

from tgcm_tf.core.errors import InputError, TgcmWarning
from tgcm_tf.core.files import StrPath, written_aside
from tgcm_tf.corpus.lines import GZIP_MAGIC
from tgcm_tf.text.words import tokenize

Vectors = dict[str, np.ndarray]

_HEADER = re.compile(rb"\s*(\d+) (\d+)\s*")
_LONGEST_LINE = 1 << 20
_PAPER_WIDTH = "200d"


def read_vectors(path: StrPath, wanted: Container[str] = (), first: int = sys.maxsize) -> Vectors:
    """Reads GloVe or word2vec vectors: text or binary, plain, gzipped or in a zip.

    Words are put in lower case; where several spellings meet, the first in the file stays.

    Args:
        path: The file. `glove.6B.zip/glove.6B.100d.txt` names one of a zip's members; without a name,
            it is the only member, or the 200-wide one.
        wanted: Words to keep wherever they stand in the file.
        first: How many words from the top of the file, its most frequent, to keep as well.
    """
    vectors: Vectors = {}
    try:
        with ExitStack() as stack:
            for spelling, vector in _entries(_open(Path(path), stack), str(path)):
                word = spelling.decode(errors="replace").lower()
                if word not in vectors and (len(vectors) < first or word in wanted):
                    vectors[word] = _numbers(vector, f"{path}, word {word!r}")
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile) as error:
        raise InputError(f"{path}: cannot be read: {getattr(error, 'strerror', None) or error}.") from error
    return vectors


def _open(path: Path, stack: ExitStack) -> IO[bytes]:
    archive, member = next(((p, path.relative_to(p).as_posix()) for p in path.parents if p.is_file()), (path, ""))
    file: Any = stack.enter_context(archive.open("rb"))
    if member or file.peek(4)[:4] == b"PK\x03\x04":
        zipped = stack.enter_context(zipfile.ZipFile(file))
        file = stack.enter_context(zipped.open(_choose_member(zipped.namelist(), member, archive)))
    if file.peek(2)[:2] == GZIP_MAGIC:
        file = stack.enter_context(gzip.GzipFile(fileobj=file))
    return file


def _choose_member(names: list[str], asked: str, archive: Path) -> str:
    names = [name for name in names if not name.endswith("/") and not name.startswith("__MACOSX")]
    if asked in names or (not asked and len(names) == 1):
        return asked or names[0]
    like_paper = [name for name in names if _PAPER_WIDTH in name]
    if not asked and len(like_paper) == 1:
        warnings.warn(f"{archive}: using {like_paper[0]}. {archive}/NAME picks another.", TgcmWarning, stacklevel=2)
        return like_paper[0]
    raise InputError(f"{archive}: name one of its files as {archive}/NAME: {', '.join(names)}.")


def _entries(file: IO[bytes], name: str) -> Iterator[tuple[bytes, list[bytes] | np.ndarray]]:
    """Yields each word with its vector, which for text is left unparsed until someone wants it."""
    line = file.readline(_LONGEST_LINE).removeprefix(b"\xef\xbb\xbf")
    header = _HEADER.fullmatch(line)
    count, width = map(int, header.groups()) if header else (None, len(line.split()) - 1)
    if header:
        start = file.tell()
        line = file.readline(_LONGEST_LINE)
        if count and not _is_text_entry(line, width):
            file.seek(start)
            yield from _binary_entries(file, count, width, name)
            return
    if not _is_text_entry(line, width):
        raise InputError(f"{name}: not a GloVe or word2vec file. Expected a word and its numbers on each line.")
    seen = 0
    for number, entry in enumerate(chain([line], file), 2 if header else 1):
        if fields := entry.split():
            if len(fields) <= width:
                raise InputError(f"{name}, line {number}: expected a word and {width} numbers.")
            seen += 1
            yield b" ".join(fields[:-width]), fields[-width:]  # a few of GloVe's words hold spaces
    if count and seen < count:
        raise InputError(f"{name}: cut short, with {seen} of its {count} vectors.")


def _is_text_entry(line: bytes, width: int) -> bool:
    try:
        return 0 < len([float(field) for field in line.split()[1:]]) == width
    except ValueError:
        return False


def _binary_entries(file: IO[bytes], count: int, width: int, name: str) -> Iterator[tuple[bytes, np.ndarray]]:
    for seen in range(count):
        word = bytearray()
        while (byte := file.read(1)) not in (b" ", b""):
            word += byte
        numbers = file.read(4 * width)
        if len(numbers) < 4 * width:
            raise InputError(f"{name}: cut short, with {seen} of its {count} vectors.")
        yield bytes(word).lstrip(b"\n"), np.frombuffer(numbers, "<f4")


def _numbers(vector: list[bytes] | np.ndarray, where: str) -> np.ndarray:
    try:
        return np.asarray_chkfinite(vector, np.float32)
    except ValueError:
        raise InputError(f"{where}: its vector holds something other than finite numbers.") from None


def write_vectors(path: StrPath, vectors: Vectors) -> None:
    """Writes word2vec's binary format."""
    from gensim.models import KeyedVectors  # slow to import, and inference never needs it

    matrix = np.stack(list(vectors.values()))
    keyed = KeyedVectors(matrix.shape[1])
    keyed.add_vectors(list(vectors), matrix)
    with written_aside(path) as aside:
        keyed.save_word2vec_format(str(aside), binary=True)


def train_vectors(texts: Iterable[str], width: int = 200, epochs: int | None = None, seed: int = 0) -> Vectors:
    """Trains skip-gram vectors, most frequent word first, on one thread so that the seed fixes them.

    Args:
        texts: Paragraphs or sentences, a string each.
        width: The size of a vector.
        epochs: Passes over the text. By default 4, rising to 20 for small corpora.
        seed: Fixes the result.
    """
    return train_vectors_on_words(list(tokenize(texts)), width, epochs, seed)


def train_vectors_on_words(documents: list[list[str]], width: int, epochs: int | None = None, seed: int = 0) -> Vectors:
    """`train_vectors` for text that is tokenised already."""
    from gensim.models import Word2Vec

    size = sum(map(len, documents))
    if not size:
        raise InputError("There are no words to train vectors on.")
    model = Word2Vec(
        documents,
        vector_size=width,
        sg=1,
        window=2,  # a narrow window groups words by their role, which says more about order than their subject does
        sample=1e-3,
        min_count=5 if size > 2_000_000 else 2 if size > 20_000 else 1,
        epochs=epochs or min(20, max(4, 5_000_000 // size)),
        seed=seed,
        workers=1,
    )
    return dict(zip(model.wv.index_to_key, model.wv.vectors, strict=True))
