"""PDFium is not safe for threads, even on different documents. Hold this lock around every use of it."""

import threading

PDFIUM_LOCK = threading.Lock()
