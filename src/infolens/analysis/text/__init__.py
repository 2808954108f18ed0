"""What columns of text add to the modelling of a table: encoders, and near copies."""
