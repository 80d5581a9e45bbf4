"""Persistence barcodes, Betti numbers and cycles."""
