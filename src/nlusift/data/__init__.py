"""Utterances, words, corpora, file formats and run records. Free of torch."""
