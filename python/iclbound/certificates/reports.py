"""A certificate as a page to hand over: HTML, Markdown, or a notebook's view."""

from __future__ import annotations

import base64
import json
import os
import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from iclbound._support.extras import MissingExtraError
from iclbound._support.files import replace_file
from iclbound._support.pages import as_html, image, page
from iclbound._support.printing import escape_controls
from iclbound.certificates.findings import Findings
from iclbound.certificates.plots import plot_certificate

if TYPE_CHECKING:
    from iclbound.certificates.base import Certificate

_TITLE = "What this evaluation guarantees"
_READING = (
    "Observed figures describe only the examples that were run. The bounds allow for chance, and "
    "all of them hold at once."
)
_CHECKING = "A proof assistant, Coq, can check the bounds with this command"
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&$]|^[-+#]|(?<=^\d)[.)](?!\d)")
# A comment inside these keeps a code host from making a mention or a link of them.
_LINK_STARTS = re.compile(r"(@|#(?=\d)|:(?=//|\w+:)|www(?=\.))")


def report_format(path: str | os.PathLike[str]) -> str:
    """Return the format that `path` asks for; call it before long work, to fail early."""
    suffix = Path(path).suffix.lower()
    if suffix not in (".html", ".md"):
        raise ValueError(
            f"a report's name must end in .html or .md, not {os.fspath(path)!r}. "
            "For the certificate itself, use --json > FILE, or to_json() in Python"
        )
    return suffix


def write_report(
    certificate: Certificate,
    path: str | os.PathLike[str],
    *,
    data: Sequence[str | os.PathLike[str]] = (),
) -> None:
    """Write a certificate as one self-contained page (.html), or for a pull request (.md).

    Both hold the certificate's JSON, and the command that verifies it against the files in `data`.
    The page has a plot if the `plot` extra is installed.
    """
    words = ["iclbound", "verify", "certificate.json"]
    if data or certificate.taken_as_given is None:
        words += ["--data", *([os.fspath(file) for file in data] or ["FILE"])]
    command = escape_controls(shlex.join(words))
    is_markdown = report_format(path) == ".md"
    with certificate.naming_faults():
        if is_markdown:
            text = "\n\n".join(_markdown(certificate, command)) + "\n"
        else:
            text = _page(certificate, command)
    replace_file(path, text)


def _page(certificate: Certificate, command: str) -> str:
    stored = base64.b64encode(certificate.to_json().encode()).decode()
    link = f'<a download="certificate.json" href="data:application/json;base64,{stored}">'
    checking = (
        f"<h2>Check it</h2>\n<p>{as_html(certificate.summary())} {_CHECKING}, once you have saved "
        f"{link}the certificate</a>:</p>\n<pre>{as_html(command)}</pre>"
    )
    body = "\n".join([f"<h1>{_TITLE}</h1>", *_html(certificate, "h2"), checking])
    return page(_TITLE, body)


def notebook_view(certificate: Certificate) -> str:
    """Return the report without a page around it, and with any dollar signs left alone."""
    body = "\n".join(_html(certificate, "h4"))
    return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'


def _sections(certificate: Certificate) -> Iterator[tuple[str, Sequence[str]]]:
    if certificate.notes:
        yield "How the data were read", certificate.notes
    yield "What it rests on", certificate.assumptions


def _table_note(findings: Findings, shown: int) -> str:
    left_out = len(findings.lines) - shown
    return f"{_READING} The certificate lists {left_out:,} more." if left_out else _READING


def _html(certificate: Certificate, heading: str) -> Iterator[str]:
    yield f'<p class="lead">{as_html(str(certificate))}</p>'
    if (gate := certificate.gate) is not None:
        yield f'<p class="{"passed" if gate.passed else "failed"}">{as_html(gate.verdict)}</p>'
    try:
        figure = plot_certificate(certificate, titled=False)
    except MissingExtraError:
        yield '<p class="note">There is no plot, since matplotlib is not installed.</p>'
    else:
        yield f"<figure>{image(figure, 'The bounds of the table below')}</figure>"
    findings = certificate.findings()
    rows = findings.table()
    yield f'<div class="scroll"><table><thead>{_html_row("th", list(rows[0]))}</thead><tbody>'
    yield from (_html_row("td", list(row.values())) for row in rows)
    yield f'</tbody></table></div><p class="note">{_table_note(findings, len(rows))}</p>'
    for title, sentences in _sections(certificate):
        items = "".join(f"<li>{as_html(sentence)}</li>" for sentence in sentences)
        yield f"<{heading}>{title}</{heading}>\n<ul>{items}</ul>"


def _html_row(tag: str, cells: Sequence[str]) -> str:
    name, *others = map(as_html, cells)
    numbers = "".join(f"<{tag}>{cell}</{tag}>" for cell in others)
    return f'<tr><{tag} class="text">{name}</{tag}>{numbers}</tr>'


def _as_markdown(text: str) -> str:
    return _LINK_STARTS.sub(r"\1<!-- -->", _MARKUP.sub(r"\\\g<0>", escape_controls(text)))


def _fenced(language: str, text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def _markdown(certificate: Certificate, command: str) -> Iterator[str]:
    yield f"**{_as_markdown(str(certificate))}**"
    if certificate.gate is not None:
        yield f"> {_as_markdown(certificate.gate.verdict)}"
    findings = certificate.findings()
    rows = findings.table()
    header, *body = (
        f"| {' | '.join(map(_as_markdown, cells))} |"
        for cells in (rows[0], *map(dict.values, rows))
    )
    yield "\n".join([header, "|---|" + "--:|" * (len(rows[0]) - 1), *body])
    yield _table_note(findings, len(rows))
    for title, sentences in _sections(certificate):
        yield f"### {title}"
        yield "\n".join(f"- {_as_markdown(sentence)}" for sentence in sentences)
    yield f"### Check it\n\n{_as_markdown(certificate.summary())} {_CHECKING}:"
    yield _fenced("sh", command)
    yield "<details><summary>certificate.json</summary>"
    yield _fenced("json", json.dumps(certificate.to_dict()))
    yield "</details>"
