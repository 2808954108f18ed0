"""Finding near copies: images that were re-encoded, resized, mirrored, brightened or cropped."""
