"""Which representation of the input does each family of models learn best from?"""
