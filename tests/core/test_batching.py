from infolens.core.batching import batches_within


def test_batches_stay_within_their_size_unless_one_item_is_larger():
    assert list(batches_within(5, [9, 2, 3, 1, 7, 5], float)) == [[9], [2, 3], [1], [7], [5]]
