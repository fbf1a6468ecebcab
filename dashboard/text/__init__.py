"""The sentences and figures that pages, commands and the report share."""
