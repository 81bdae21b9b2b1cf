"""Show a result as a table and a few sentences, in a notebook and at a prompt."""

from collections.abc import Sequence

import pandas as pd
from markupsafe import Markup


class Displayed:
    """A subclass gives the table and the sentences in `_parts`."""

    number_format = "{:.4f}"

    def _parts(self) -> tuple[pd.DataFrame, Sequence[str]]:
        raise NotImplementedError

    def __repr__(self) -> str:
        table, sentences = self._parts()
        with pd.option_context("display.unicode.east_asian_width", True):
            text = table.to_string(index=False, max_rows=60, float_format=self.number_format.format)
        return "\n".join([text, *sentences])

    def _repr_html_(self) -> str:
        table, sentences = self._parts()
        html = table.to_html(index=False, max_rows=60, float_format=self.number_format.format)
        escaped = Markup("<br>").join(sentences)
        return f'<div class="mathjax_ignore">{html}<p>{escaped}</p></div>'  # not a message
