"""``Fit``: assembling it, saving it, and putting it in words."""
