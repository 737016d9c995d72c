"""Fit the Indian buffet process to a matrix that is seen, or infer one that is hidden."""

import sys

from ibp_lecture.inference import fitting, one_chain
from ibp_lecture.inference.fitting import IBPFit, fit_ibp
from ibp_lecture.inference.forecasting import Forecast, forecast_features
from ibp_lecture.inference.one_chain import infer_features
from ibp_lecture.inference.results import Chain, Chains, Snapshot
from ibp_lecture.inference.several_chains import ChainsDisagreeWarning, run_chains

__all__ = [
    "Chain",
    "Chains",
    "ChainsDisagreeWarning",
    "Forecast",
    "IBPFit",
    "Snapshot",
    "fit_ibp",
    "forecast_features",
    "infer_features",
    "run_chains",
]

# Older pickles look for their classes under these names.
sys.modules[f"{__name__}.seen"] = fitting
sys.modules[f"{__name__}.hidden"] = one_chain
