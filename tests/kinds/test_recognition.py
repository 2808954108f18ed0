import json

import numpy as np
import pandas as pd
import pytest

from infolens.analysis.tables.labelled import label_table
from infolens.api.loading import load
from infolens.kinds.text.words import words_of

RNG = np.random.default_rng(0)
ROWS = 150
GENRES = ["Action", "Crime", "Drama", "Film Noir", "Horror", "Music", "Sci-Fi", "Sport", "War"]
LISTS = [
    sorted(RNG.choice(GENRES, RNG.integers(1, 5), replace=False).tolist()) for _ in range(ROWS)
]
GIVEN = "Ada Ben Cleo Dev Eve Finn Gus Hana Ivo Jo Kai Lena Max Nia Omar Pia"
FAMILY = "Abel Bose Cruz Diaz Egan Ford Gray Hill Ito Jung Khan Lund Mori Nash Ortiz Park"
NUMBERS = " ".join(map(str, range(1, 900)))


def drawn(form, *pools):
    return [form.format(*(RNG.choice(pool.split()) for pool in pools)) for _ in range(ROWS)]


def columns_of(cells, name="c"):
    return label_table(load(pd.DataFrame({name: cells, "y": np.arange(ROWS) % 2}))).columns


@pytest.mark.parametrize(
    "write", ["|".join, ", ".join, ";".join, json.dumps, str, list, set, np.array]
)
def test_tags_are_found_however_they_are_written(write):
    columns = columns_of(list(map(write, LISTS)))
    features = columns.features(0)
    assert columns.kind(0).name == "tags"
    assert [sorted(features.vocabulary[row.indices]) for row in features.words] == LISTS


@pytest.mark.parametrize(
    "cells",
    [
        drawn("{} " * 7, *["यह फिल्म मुझे बहुत लगी कहानी और गाने भी थे"] * 7),
        drawn("{} " * 5, *["இந்த படம் எனக்கு மிகவும் கதை பாடல்கள்"] * 5),
        drawn("{}" * 8, *["อาหาร ร้าน นี้ มาก บริการ และ ราคา ที่"] * 8),
        drawn("{}" * 5, *["味道 不错 送餐 太慢 很好 好吃"] * 5),
        drawn("{} {} {}", *["Acme Blue Large Steel Eco Soft Pro Home"] * 2, "Kettle Shirt Lamp"),
        drawn("{} {}, {} {} {}", *["the food was good but we left rather early"] * 5),
    ],
)
def test_phrases_in_any_script_are_text(cells):
    assert columns_of(cells).kind(0).name == "text"


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("c", drawn("{} {}", GIVEN, FAMILY)),
        ("c", drawn("{}, {}", FAMILY, GIVEN)),
        ("c", drawn("{}, Mr. {} {}", FAMILY, GIVEN, GIVEN)),
        ("full name", drawn("{} {} {}", GIVEN, FAMILY, FAMILY)),
        ("c", drawn("{} {} Street, {} City, IL", NUMBERS, FAMILY, GIVEN)),
        ("c", drawn("STON/O2. {}{}", NUMBERS, NUMBERS)),
        ("product", drawn("AB-{}-{}", NUMBERS, NUMBERS)),
    ],
)
def test_names_addresses_and_codes_are_neither(name, cells):
    assert columns_of(cells, name).kind(0).name in ("id", "category")


def test_words_keep_their_vowel_signs():
    assert words_of("अच्छी फिल्म! Café 好吃") == ["अच्छी", "फिल्म", "!", "café", "好", "吃"]
