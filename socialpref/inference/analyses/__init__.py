"""Further questions to put to choices and fits, one a file."""
