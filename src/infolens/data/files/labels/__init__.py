"""Where the labels of a folder or zip come from: its class folders, or a label file."""
