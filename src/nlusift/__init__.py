"""Which utterances to add to an NLU training set, which words to drop, and proof of the effect."""

import os

# Nothing leaves the machine unless asked. These libraries read their switches once, on import.
os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
os.environ.setdefault("HF_UPDATE_DOWNLOAD_COUNTS", "0")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
# Every packed batch has a new shape, and oneDNN would keep a kernel for each: gigabytes in a long fit.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "64")
os.environ.setdefault("LRU_CACHE_CAPACITY", "64")
