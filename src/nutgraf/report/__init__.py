"""Many texts at once: the digest and the HTML report."""
