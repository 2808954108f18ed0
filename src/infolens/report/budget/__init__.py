"""The cheapest images that keep the information, as a document and as JSON."""
