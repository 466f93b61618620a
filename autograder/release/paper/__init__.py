"""Sheets for the printer, and the codes and box places by which they are scanned."""
