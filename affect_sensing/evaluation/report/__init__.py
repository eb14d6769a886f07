"""A page and a table that say how a model did. Only the page needs the extra ``plots``."""
