"""The keys of a JSON document, as paths."""


def key_paths(value, prefix=""):
    if isinstance(value, list):
        return {path for item in value for path in key_paths(item, prefix)}
    if not isinstance(value, dict):
        return {prefix}
    return {path for key, item in value.items() for path in key_paths(item, f"{prefix}/{key}")}
