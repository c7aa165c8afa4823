"""From a report and its parts to files: HTML, LaTeX, CSV, Markdown and pictures."""
