"""Table formats, figures and the HTML report."""
