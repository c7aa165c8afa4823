"""The quick searches of AdaBoost and gradient boosting, and the compiled trees that they grow."""
