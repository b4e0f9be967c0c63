"""Players who pay no heed to names, for counting false findings and power."""
