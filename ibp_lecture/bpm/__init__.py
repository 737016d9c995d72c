"""The sparse multi-class Bayes point machine."""

from ibp_lecture.bpm.estimator import BayesPointMachine

__all__ = ["BayesPointMachine"]
