"""Text and tagged text: blocks, formats, the tokenizer and language data."""
