"""Markdown and LaTeX read into passages and tables that know their source. Knows no study."""
