"""Results as tables: for the terminal, and as CSV, Markdown and LaTeX."""
