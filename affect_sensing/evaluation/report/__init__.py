"""The page that says how a model did. It needs the extra ``plots``."""
