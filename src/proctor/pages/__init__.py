"""A study as HTML. The report and the live page share these views and their templates."""
