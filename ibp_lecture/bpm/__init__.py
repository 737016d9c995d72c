"""The sparse multi-class Bayes point machine."""

from ibp_lecture.bpm.estimator import BayesPointMachine
from ibp_lecture.bpm.tuning import BayesPointMachineCV

__all__ = ["BayesPointMachine", "BayesPointMachineCV"]
