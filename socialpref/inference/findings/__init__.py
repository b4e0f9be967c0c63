"""Whether a rival's name matters once their situation is known."""
