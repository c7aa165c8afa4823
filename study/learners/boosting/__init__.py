"""Boosted trees: AdaBoost, gradient boosting and LightGBM, and their searches."""
