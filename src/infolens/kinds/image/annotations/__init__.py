"""The layouts of annotation tools. The labels of an image are the classes of its objects."""
