"""Finding near copies: images that were re-encoded, resized, turned, brightened or cropped."""
