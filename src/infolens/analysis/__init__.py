"""The main job: a data set in, findings out."""
