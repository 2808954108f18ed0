"""The findings behind an analysis, and its forms."""

import json

import pandas as pd

import infolens as il


def analysed(data, target=None, **options):
    """`analyze` of a path, a frame or a dict of columns."""
    data = pd.DataFrame(data) if isinstance(data, dict) else data
    return il.analyze(data, target, **{"progress": False} | options)


def findings_of(data, target=None, **options):
    return analysed(data, target, **options)._findings


def json_of(analysis):
    return json.loads(analysis.to_json())
