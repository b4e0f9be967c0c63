"""The browser game behind ``socialpref serve``. It has no Python interface of its own."""
