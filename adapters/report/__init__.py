"""The offline HTML report. Python turns a result into JSON, and the scripts in `page/` draw it."""
