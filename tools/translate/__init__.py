"""Keep a language's catalogues up to date with the English, and generate its edition from them."""
