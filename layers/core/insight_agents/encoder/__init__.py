"""A small BERT-family encoder, specialised by low-rank adapters and run on onnxruntime."""
