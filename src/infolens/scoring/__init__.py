"""The one engine: how much held-out information does a model get from a view of the data?"""
