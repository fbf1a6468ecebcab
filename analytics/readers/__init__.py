"""One reader for each container: files in, Arrow batches out."""
