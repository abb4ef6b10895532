"""Fitting a model from a distributed covariance."""
