"""Tables as people save them: delimited text, workbooks, Parquet, Stata and pandas frames."""
